package dev.loadline.backpressure.internal;

import java.util.concurrent.TimeUnit;

/**
 * How many may wait, as one class of work sees it. A burst gets the full depth; lasting overload gets the handful that
 * keeps the slots busy, so that refusals come at once. Not thread-safe.
 */
final class Depth {
    /** So many waiters are no backlog to speak of. */
    static final int FEW = 16;

    private static final long CALM_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int CALM_GRANTS = 128;
    private static final int HANDFUL = 3;

    /** The share of slots that may stand idle for the sake of a short queue. */
    private static final double TOLERATED_IDLENESS = 0.02;

    private int full;
    private boolean adaptive;
    private double capacity;
    private boolean overloaded;
    private long refusedAtNanos;
    private int grantsSinceRefusal;

    void resize(int full, boolean adaptive) {
        capacity = adaptive && isShallow() ? Math.min(capacity, full) : full;
        this.full = full;
        this.adaptive = adaptive;
    }

    int capacity() {
        return (int) capacity;
    }

    /** True from a refusal until things have been calm for a while. */
    boolean isOverloaded() {
        return overloaded;
    }

    /** So few wait that all of them are fresh, unless the newest overtake them. */
    boolean isShallow() {
        return capacity < full;
    }

    /** {@code idleness} is the share of the slots that this class had no use for. */
    void onGrant(double idleness) {
        grantsSinceRefusal = Math.min(grantsSinceRefusal + 1, CALM_GRANTS);
        if (isShallow()) {
            // Once refusals have stopped, the overload may be over, and the next burst should find room.
            double gain = grantsSinceRefusal > CALM_GRANTS / 4 ? 1 + capacity / 4 : 0.5;
            double step = gain * (Math.min(idleness, 0.5) - TOLERATED_IDLENESS);
            capacity = Math.max(1, Math.min(full, capacity + step));
        }
    }

    void onRefusal(long nowNanos) {
        overloaded = true;
        refusedAtNanos = nowNanos;
        grantsSinceRefusal = 0;
    }

    /** The backlog will not drain, so depth is of no use now. */
    void onLastingOverload(long nowNanos) {
        onRefusal(nowNanos);
        if (adaptive) {
            capacity = Math.min(capacity, HANDFUL);
        }
    }

    /** @param patienceNanos a long time, for this service */
    void update(long nowNanos, int length, long patienceNanos) {
        long quietNanos = nowNanos - refusedAtNanos;
        if (overloaded
                && (grantsSinceRefusal == CALM_GRANTS
                        ? quietNanos > CALM_NANOS
                        : length == 0 && quietNanos > patienceNanos)) {
            overloaded = false;
            capacity = full;
        }
    }
}
