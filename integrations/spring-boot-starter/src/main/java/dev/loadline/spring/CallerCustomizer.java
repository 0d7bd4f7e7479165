package dev.loadline.spring;

import dev.loadline.retry.CallerBuilder;

/** A bean of this type plugs code into the caller, after the properties have been applied. */
@FunctionalInterface
public interface CallerCustomizer {
    void customize(CallerBuilder caller);
}
