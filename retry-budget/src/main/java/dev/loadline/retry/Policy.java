package dev.loadline.retry;

import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A destination's settings, with the defaults filled in.
 *
 * @param capsDeadlines the timeout was chosen, so it also shortens a caller's longer deadline
 * @param hedgeQuantile zero for no hedging
 */
record Policy(
        long timeoutNanos,
        boolean capsDeadlines,
        int attempts,
        double hedgeQuantile,
        boolean breaker,
        @Nullable CircuitBreaker ownBreaker,
        boolean limit,
        @Nullable Replicas replicas,
        boolean enforcing) {
    static final Policy STANDARD = new Policy(TimeUnit.SECONDS.toNanos(30), false, 3, 0, true, null, false, null, true);

    /** Only the timeout and the choice of server are left. */
    Policy passive() {
        return new Policy(timeoutNanos, capsDeadlines, 1, 0, false, null, false, replicas, false);
    }
}
