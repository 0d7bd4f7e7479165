package dev.loadline.consumer;

import dev.loadline.core.Time;
import dev.loadline.limiter.Limit;
import dev.loadline.retry.internal.Backoff;

/**
 * Obeys a downstream that refuses work. Refusals are quick, so the limit, which goes by latency, would not notice them.
 * Each one caps the concurrency at what was accepted, and successes raise the cap again. Not thread-safe.
 */
final class Pushback {
    /** How often all slots turn over before the first step up. Each later step takes half as long. */
    private static final int FIRST_REST_TURNS = 8;

    private final Time time;
    private int cap = Limit.NONE;
    private int restTurns;
    private long successes;
    private int refusalsInARow;
    private long pausedUntilNanos;

    Pushback(Time time) {
        this.time = time;
        this.pausedUntilNanos = time.nanos();
    }

    int cap() {
        return cap;
    }

    boolean isPaused() {
        return refusalsInARow > 1 && pausedUntilNanos - time.nanos() > 0;
    }

    /** Returns the length of the pause that begins now, if even one call at a time is too much, and otherwise zero. */
    long onRefused(int running, long retryAfterNanos) {
        cap = Math.max(1, Math.min(cap, running));
        restTurns = FIRST_REST_TURNS;
        successes = 0;
        if (running > 0 || ++refusalsInARow == 1) {
            return 0;
        }
        long pauseNanos = Math.max(retryAfterNanos, Backoff.rangeNanos(refusalsInARow - 1));
        pausedUntilNanos = time.nanos() + pauseNanos;
        return pauseNanos;
    }

    void onSuccess(int limit) {
        refusalsInARow = 0;
        if (cap != Limit.NONE && ++successes >= (long) restTurns * cap) {
            successes = 0;
            restTurns = Math.max(1, restTurns / 2);
            cap = cap > 2 * limit ? Limit.NONE : cap + 1 + (restTurns == 1 ? cap / 8 : 0);
        }
    }
}
