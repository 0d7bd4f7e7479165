package dev.loadline.limiter;

import dev.loadline.core.Outcome;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A limit that needs no settings. Comparing latency with a remembered good value fails after a cold start, with mixed
 * routes, and when a dependency simply gets slower. So rising latency only starts an experiment, and the experiment
 * decides. This class switches between the {@link Watch}, while there is no limit, and the {@link Search} for one.
 */
final class AdaptiveLimit implements Limit {
    private static final long LEAST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int MOST_CALM_CALLS = 4096;

    private static final int FIRST_FOR_BACKLOG = 4;

    static {
        Search.rehearse();
    }

    private final LongSupplier processorNanos;
    private final Watch watch;
    private final boolean backlog;
    private final Stalls stalls = new Stalls();
    private final Moments latency = new Moments();
    private int min = 1;
    private int max = NONE;
    private @Nullable Search search;

    /** The calls that have ended since the limit was last reached. */
    private Measurement calm = new Measurement();

    private boolean shedding;

    /** It may have been out of use, and that time must not pass for a calm. */
    private boolean rebound;

    private int inFlight;

    /** Calls that never end must not wedge the gate. This lets one past them, which shows whether the service is back. */
    private int trialLimit;

    private long lastFullNanos;
    private long lastMovementNanos;

    /** @param backlog see {@link Limit#forBacklog} */
    AdaptiveLimit(Watch watch, LongSupplier processorNanos, boolean backlog) {
        this.backlog = backlog;
        this.watch = watch;
        this.processorNanos = processorNanos;
    }

    void bound(int min, int max) {
        if (min < 1 || max < min) {
            throw new IllegalArgumentException("an adaptive limit needs 1 <= min <= max, got " + min + " and " + max);
        }
        this.min = min;
        this.max = max;
        if (search != null) {
            search.bound(min, max);
            rebound = true;
        }
    }

    @Override
    public int current() {
        int limit = search != null ? search.limit() : backlog ? FIRST_FOR_BACKLOG : max;
        return (int) Math.min(max, (long) Math.max(limit, trialLimit) + stalls.aside());
    }

    @Override
    public int margin() {
        return search == null ? 0 : search.margin();
    }

    @Override
    public boolean isProven() {
        return search == null || search.isProven() || search.limit() == max;
    }

    @Override
    public boolean needsEveryCall() {
        return search != null || backlog || stalls.aside() > 0;
    }

    /** Whether calls have been seen to slow down, and not only to grow in number. */
    boolean isSlowed() {
        return search != null && search.isSlowed();
    }

    boolean refuses(Kind kind, int affordable, long nowNanos) {
        return stalls.refuses(kind, affordable, nowNanos);
    }

    @Override
    public String reason() {
        return search == null
                ? "it is no longer reached"
                : trialLimit > 0 ? "nothing is ending, so one more call may try" : search.reason();
    }

    @Override
    public void onStart(Call call) {
        trialLimit = 0;
        stalls.onStart(call);
        if (call.isAside()) {
            return;
        }
        call.discount(stalls.aside());
        inFlight = call.inFlight();
        lastMovementNanos = call.startNanos();
        if (search == null) {
            watch.onStart(call);
        } else {
            search.onStart(call);
        }
        advance(call.startNanos());
    }

    @Override
    public void onEnd(Call call) {
        trialLimit = 0;
        stalls.onEnd(call);
        if (call.isAside()) {
            return;
        }
        lastMovementNanos = call.endNanos();
        latency.add((double) call.latencyNanos(call.endNanos()), 32);
        if (search == null) {
            watch.onEnd(call);
        } else {
            search.onEnd(call);
            if (call.outcome() == Outcome.SUCCESS
                    && call.startNanos() - lastFullNanos > 0
                    && calm.count() < MOST_CALM_CALLS) {
                calm.add(call, call.endNanos(), false);
            }
        }
        advance(call.endNanos());
    }

    @Override
    public void onFull(long nowNanos, int inFlight) {
        this.inFlight = inFlight - stalls.aside();
        onReached(nowNanos);
        advance(nowNanos);
        if (search != null
                && nowNanos - lastMovementNanos > (search.isProven() ? patienceNanos() : 2 * watch.usualNanos())) {
            lastMovementNanos = nowNanos;
            trialLimit = this.inFlight + 1;
        }
    }

    @Override
    public void onShedding(boolean shedding) {
        this.shedding = shedding;
    }

    private void onReached(long nowNanos) {
        lastFullNanos = nowNanos;
        if (calm.concurrency().count() > 0) {
            calm = new Measurement();
        }
    }

    private void advance(long nowNanos) {
        if (rebound) {
            rebound = false;
            lastFullNanos = nowNanos;
            lastMovementNanos = nowNanos;
        }
        boolean proven = search != null && search.isProven();
        int setAside = stalls.scan(search == null ? !watch.isCrowd(inFlight + stalls.aside()) : proven, nowNanos);
        if (!proven && !backlog && 4 * setAside > inFlight) {
            // Those calls explain the crowd.
            search = null;
        }
        inFlight = Math.max(0, inFlight - setAside);
        if (search == null) {
            Watch.Suspicion suspicion = watch.check(nowNanos, inFlight);
            if (backlog) {
                suspicion =
                        watch.usualConcurrency() > 0 && inFlight >= FIRST_FOR_BACKLOG ? Watch.Suspicion.BACKLOG : null;
            }
            if (suspicion != null) {
                onReached(nowNanos);
                search = new Search(
                        min, max, watch, new Processors(processorNanos, nowNanos), suspicion, inFlight, nowNanos);
            }
        } else if (!backlog && nowNanos - lastFullNanos > patienceNanos()) {
            watch.resume(calm, nowNanos);
            search = null;
        } else {
            search.advance(nowNanos, shedding);
        }
    }

    private long patienceNanos() {
        return Math.max(LEAST_PATIENCE_NANOS, (long) (4 * latency.mean() * (1 + latency.variability())));
    }
}
