package dev.loadline.benchmarks.sim;

import dev.loadline.core.Admission;
import dev.loadline.core.RequestContext;

/** Whatever decides who gets in: a gate, a peer library, or nothing. */
@FunctionalInterface
public interface Protection {
    Admission admit(RequestContext request);
}
