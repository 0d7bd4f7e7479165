package dev.loadline.limiter;

import dev.loadline.core.Time;
import java.util.function.LongSupplier;

/**
 * Decides how many calls may run at once. It is only arithmetic: one {@link Limiter} makes every call to it, under
 * that limiter's lock, and passes in the time.
 */
@FunctionalInterface
public interface Limit {
    int NONE = Integer.MAX_VALUE;

    /** At least 1; {@link #NONE} for no limit. Read again after every event. */
    int current();

    /**
     * The limit that finds the service's knee by experiment, and stays between the bounds.
     *
     * @param processorNanos {@link Time#processorNanos()} if the calls run in this process, and otherwise a constant
     */
    static Limit adaptive(int min, int max, LongSupplier processorNanos) {
        return new Experience(processorNanos).adaptive(min, max);
    }

    /**
     * The adaptive limit for work that is fetched rather than sent. A backlog fills whatever room it gets, so this one
     * starts low, and is never lifted.
     */
    static Limit forBacklog(int max) {
        AdaptiveLimit limit = new AdaptiveLimit(new Watch(), () -> 0, true);
        limit.bound(1, max);
        return limit;
    }

    static Limit fixed(int limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("a fixed limit must be at least 1, got " + limit);
        }
        return () -> limit;
    }

    /** How many of the slots are a margin, which the service does not need filled to be busy. */
    default int margin() {
        return 0;
    }

    /** False while the limit is only an experiment. Work beyond it then waits, rather than being shed early. */
    default boolean isProven() {
        return true;
    }

    /** Unless this is true, a busy limiter reports only a random sample of its calls. */
    default boolean needsEveryCall() {
        return false;
    }

    /** Why the limit last changed, in plain words. */
    default String reason() {
        return "";
    }

    default void onStart(Call call) {}

    default void onEnd(Call call) {}

    /** A call could not start, because the limit was reached. */
    default void onFull(long nowNanos, int inFlight) {}

    /** The queue in front of the limit has begun, or ceased, to refuse work. */
    default void onShedding(boolean shedding) {}
}
