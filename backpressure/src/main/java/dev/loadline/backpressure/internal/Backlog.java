package dev.loadline.backpressure.internal;

import dev.loadline.limiter.Limiter;
import java.util.concurrent.TimeUnit;

/**
 * Tells lasting overload from a burst, for one class of work and all that outrank it. Not thread-safe.
 *
 * <p>A healthy queue is a random walk, and near capacity it makes long excursions, the longer the more service times
 * vary. Overload is growth beyond that noise, over several intervals; or a length too steady for it, as when every thread
 * that could bring a request is already waiting.
 */
final class Backlog {
    private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final int INTERVAL_GRANTS = 8;

    /** A queue at 90% of capacity grows by this, times its noise, about once in 100,000 excursions. */
    private static final double LONGEST_HEALTHY_GROWTH = 60;

    private static final long STEADY_NANOS = TimeUnit.MILLISECONDS.toNanos(300);
    private static final int STEADY_GRANTS = 64;

    private final Limiter limiter;
    private int length;

    private long intervalStartNanos;
    private int intervalArrivals;
    private int intervalGrants;
    private int intervalInFlight;
    private boolean intervalProven;

    /** Arrivals beyond grants, and all arrivals, since the queue began to grow under a proven limit. */
    private double growth;

    private int growthArrivals;

    private int arrivalsSinceEmpty;

    private long steadySinceNanos;
    private int steadyGrants;
    private int steadyLoad;
    private int steadyProvenGrants;

    Backlog(Limiter limiter) {
        this.limiter = limiter;
    }

    void onArrival() {
        intervalArrivals++;
        arrivalsSinceEmpty++;
    }

    void onGrant() {
        intervalGrants++;
        steadyGrants++;
        steadyProvenGrants = limiter.isProven() ? steadyProvenGrants + 1 : 0;
    }

    void onLength(int length, long nowNanos) {
        if (this.length == 0) {
            reset(nowNanos);
        }
        this.length = length;
        int load = length + limiter.inFlight();
        if (Math.abs(load - steadyLoad) > 3 + load / 50) {
            steadyLoad = load;
            steadySinceNanos = nowNanos;
            steadyGrants = 0;
        }
    }

    void reset(long nowNanos) {
        growth = 0;
        growthArrivals = 0;
        arrivalsSinceEmpty = 0;
        steadySinceNanos = nowNanos;
        steadyGrants = 0;
        startInterval(nowNanos);
    }

    /** Whether most of those who wait will probably never be served. That is not sure enough to refuse them. */
    boolean isSwelling() {
        return length > 2.5 * Math.sqrt(arrivalsSinceEmpty * noise());
    }

    boolean isLasting(long nowNanos) {
        intervalProven &= limiter.isProven();
        if (length == 0 || intervalGrants < INTERVAL_GRANTS || nowNanos - intervalStartNanos < INTERVAL_NANOS) {
            return false;
        }
        growthArrivals += intervalArrivals;
        double enough = Math.min(5 * Math.sqrt(growthArrivals * noise()), LONGEST_HEALTHY_GROWTH * noise());
        // While the limit moves, calls shift between waiting and running. That is neither growth nor relief.
        int grown = intervalArrivals - intervalGrants + limiter.inFlight() - intervalInFlight;
        boolean lasting = intervalProven && grown > 0 && growth > enough / 4 && growth + grown > enough;
        growth = intervalProven ? Math.max(0, growth + grown) : 0;
        if (growth == 0) {
            growthArrivals = 0;
        }
        startInterval(nowNanos);
        return lasting || isSteady(nowNanos);
    }

    private boolean isSteady(long nowNanos) {
        return steadyGrants >= STEADY_GRANTS + steadyLoad / 2
                && steadyProvenGrants >= INTERVAL_GRANTS
                && nowNanos - steadySinceNanos > STEADY_NANOS;
    }

    /** The variance that each arrival and its service add to the length. */
    private double noise() {
        return 1 + limiter.variability();
    }

    private void startInterval(long nowNanos) {
        intervalStartNanos = nowNanos;
        intervalArrivals = 0;
        intervalGrants = 0;
        intervalProven = true;
        intervalInFlight = limiter.inFlight();
    }
}
