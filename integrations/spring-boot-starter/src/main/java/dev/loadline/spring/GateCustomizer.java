package dev.loadline.spring;

import dev.loadline.shedding.GateBuilder;

/** A bean of this type plugs code into the gate, after the properties have been applied. */
@FunctionalInterface
public interface GateCustomizer {
    void customize(GateBuilder gate);
}
