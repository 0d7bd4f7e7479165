package dev.loadline.backpressure;

import java.util.concurrent.TimeUnit;

/**
 * How many may wait, as one class of work sees it. A burst gets the full depth; lasting overload gets the handful that
 * keeps the slots busy, so that refusals come at once. Not thread-safe.
 *
 * <p>Each class has its own, fed with the number of waiters that rank at least as high. Critical work therefore keeps
 * its full depth for as long as it alone fits.
 */
final class Depth {
    private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int INTERVAL_GRANTS = 16;
    private static final long CALM_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int CALM_GRANTS = 64;
    private static final int HANDFUL = 2;
    private static final int LONGEST_TREND = 1024;

    private final int full;
    private final boolean adaptive;
    private int capacity;
    private boolean overloaded;
    private int length;
    private long refusedAtNanos;
    private int grantsSinceRefusal;

    private long intervalStartNanos;
    private int intervalGrants;
    private int shortest;

    /** The course of the queue since it began to stand; {@code trendStart} is zero while it is not standing. */
    private int trendStart;

    private int trendEvents;
    private int trendLow;
    private int trendHigh;

    Depth(int full, boolean adaptive) {
        this.full = full;
        this.adaptive = adaptive;
        this.capacity = full;
    }

    int capacity() {
        return capacity;
    }

    /** True from a refusal until things have been calm for a while. */
    boolean isOverloaded() {
        return overloaded;
    }

    void onLength(int length, long nowNanos) {
        if (this.length == 0) {
            trendStart = 0;
            if (!overloaded) {
                startInterval(nowNanos);
            }
        }
        this.length = length;
        shortest = Math.min(shortest, length);
        trendEvents++;
        trendLow = Math.min(trendLow, length);
        trendHigh = Math.max(trendHigh, length);
    }

    void onGrant() {
        intervalGrants++;
        grantsSinceRefusal = Math.min(grantsSinceRefusal + 1, CALM_GRANTS);
    }

    /** A slot came free and nobody of this rank was there to take it. */
    void onIdleSlot() {
        capacity = Math.min(full, capacity + 1);
    }

    void onRefusal(long nowNanos) {
        overloaded = true;
        refusedAtNanos = nowNanos;
        grantsSinceRefusal = 0;
    }

    /** Somebody waited in vain for as long as anyone may, so depth is of no use now. */
    void onTimeout(long nowNanos) {
        onRefusal(nowNanos);
        if (adaptive) {
            capacity = Math.min(capacity, Math.max(HANDFUL, length / 2));
        }
    }

    void update(long nowNanos, boolean limitIsProven) {
        long quietNanos = nowNanos - refusedAtNanos;
        if (overloaded && quietNanos > CALM_NANOS && (length == 0 || grantsSinceRefusal == CALM_GRANTS)) {
            overloaded = false;
            capacity = full;
        }
        if (nowNanos - intervalStartNanos < INTERVAL_NANOS || intervalGrants < INTERVAL_GRANTS) {
            return;
        }
        if (adaptive && limitIsProven && (overloaded || isLasting())) {
            onStanding(nowNanos);
        }
        if (!limitIsProven || trendStart == 0 || trendEvents > LONGEST_TREND) {
            trendStart = limitIsProven ? length : 0;
            trendEvents = 0;
            trendLow = length;
            trendHigh = length;
        }
        startInterval(nowNanos);
    }

    /** Cuts off the part that never drained. */
    private void onStanding(long nowNanos) {
        if (shortest > 0) {
            capacity = Math.max(HANDFUL, Math.min(capacity, Math.max(length, shortest + 1)) - shortest);
            if (!overloaded) {
                onRefusal(nowNanos);
            }
        }
    }

    /**
     * A healthy queue is a random walk, and near capacity it makes long excursions. Overload is growth beyond that
     * noise, or a length too steady for it, as when every thread that could bring a request is already waiting.
     */
    private boolean isLasting() {
        double noise = Math.sqrt(trendEvents);
        return trendStart > 0
                && (length - trendStart > 4 * noise || (trendEvents >= 128 && trendHigh - trendLow < noise / 2));
    }

    private void startInterval(long nowNanos) {
        intervalStartNanos = nowNanos;
        intervalGrants = 0;
        shortest = length;
    }
}
