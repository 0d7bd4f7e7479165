package dev.loadline.limiter;

import dev.loadline.core.Rate;
import dev.loadline.core.Time;
import java.util.ServiceLoader;
import java.util.function.Function;

/** Keeps quotas for all the instances of a service together. Thread-safe, and never blocks a request. */
public interface Fleet extends AutoCloseable {
    /** The id is the same on every instance for one quota and key, and free of the key's text. */
    Tokens open(String id, Rate rate);

    State state();

    @Override
    void close();

    /**
     * The fleet as this instance sees it.
     *
     * @param reachable if not, this instance keeps to its share of each quota
     * @param instances how many were last known to share the quotas
     */
    record State(boolean reachable, int instances) {}

    /** Found by {@link ServiceLoader}. */
    interface Provider {
        /**
         * Checks the address, and returns what connects to it.
         *
         * @throws IllegalArgumentException with a message that repeats no part of the address
         */
        Function<Time, Fleet> prepare(String address);
    }
}
