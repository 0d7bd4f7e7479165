package dev.loadline.retry;

/** Hears what a {@link Caller} does, on whichever thread it happens. It must not block. */
public interface CallerListener {
    enum Kind {
        FIRST,
        RETRY,
        HEDGE
    }

    /** How an attempt ended. */
    enum Result {
        /** The destination did its job, even if that was to say 404. */
        ANSWERED,
        FAILED,
        TIMED_OUT,
        /** The destination said that it has too much to do. */
        SHED,
        /** Never sent, because of our own breaker, throttle or limit. */
        REFUSED,
        /** Says nothing about the destination: it was cancelled, or its caller's deadline was short. */
        IGNORED
    }

    /** For a streamed response, the time is that to its head. */
    default void onAttempt(String destination, Kind kind, Result result, long nanos) {}

    /** A retry or a hedge was not made, for lack of budget. */
    default void onBudgetSpent(String destination) {}
}
