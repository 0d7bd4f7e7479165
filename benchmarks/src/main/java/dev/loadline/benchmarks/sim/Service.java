package dev.loadline.benchmarks.sim;

import dev.loadline.core.Time;

/** A modelled backend. */
public interface Service {
    /** Starts a call that would take {@code workNanos} if it had the service to itself. */
    void start(long workNanos, Runnable done);

    /** A dependency with no bottleneck. */
    static Service unlimited(Time time) {
        return time::schedule;
    }
}
