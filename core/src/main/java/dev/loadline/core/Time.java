package dev.loadline.core;

/** The monotonic clock and its timer. They are one object so that they cannot disagree, least of all in tests. */
public interface Time {
    /** Like {@link System#nanoTime()}: the value may wrap, so compare readings only by subtraction. */
    long nanos();

    /** Runs the task later, never inside this call. Tasks share a thread and must not block. */
    Timer schedule(long delayNanos, Runnable task);

    /** Like {@link #schedule}, for a task that may block, as a user's callbacks may. It gets a thread to itself. */
    default Timer scheduleAside(long delayNanos, Runnable task) {
        return schedule(delayNanos, task);
    }

    /** This process's processor time, divided by its processors. It keeps pace with {@link #nanos()} while all are busy. */
    long processorNanos();

    /** Ends threads that have nothing to wait for now, and not in a few seconds. A web container counts those as leaks. */
    default void tidy() {}

    static Time system() {
        return SystemTime.INSTANCE;
    }

    /** A scheduled task. */
    interface Timer {
        /** Forgets the task, unless it has already started. */
        void cancel();
    }
}
