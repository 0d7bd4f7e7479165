package dev.loadline.limiter;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A limit that needs no settings. Comparing latency with a remembered good value fails after a cold start, with mixed
 * routes, and when a dependency simply gets slower. So rising latency only starts an experiment, and the experiment
 * decides. This class switches between the {@link Watch}, while there is no limit, and the {@link Search} for one.
 */
final class AdaptiveLimit implements Limit {
    private static final long LEAST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final int min;
    private final int max;
    private final Cohort cohort = new Cohort();
    private final Watch watch = new Watch(cohort);

    private @Nullable Search search;
    private int inFlight;
    private long lastFullNanos;
    private long lastMovementNanos;

    AdaptiveLimit(int min, int max) {
        if (min < 1 || max < min) {
            throw new IllegalArgumentException("an adaptive limit needs 1 <= min <= max, got " + min + " and " + max);
        }
        this.min = min;
        this.max = max;
    }

    @Override
    public int current() {
        return search == null ? max : search.limit();
    }

    @Override
    public boolean isProven() {
        return search == null || search.isProven() || search.limit() == max;
    }

    @Override
    public boolean needsEveryCall() {
        return search != null;
    }

    @Override
    public String reason() {
        return search == null ? "it is no longer reached" : search.reason();
    }

    @Override
    public void onStart(Call call) {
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
        lastMovementNanos = call.endNanos();
        cohort.onEnd(call);
        advance(call.endNanos());
    }

    @Override
    public void onFull(long nowNanos, int inFlight) {
        this.inFlight = inFlight;
        lastFullNanos = nowNanos;
        advance(nowNanos);
        if (search != null && nowNanos - lastMovementNanos > patienceNanos()) {
            lastMovementNanos = nowNanos;
            search.letOneThrough(inFlight);
        }
    }

    private void advance(long now) {
        if (search == null) {
            String suspicion = watch.check(now, inFlight);
            if (suspicion != null) {
                lastFullNanos = now;
                search = new Search(min, max, cohort, watch, inFlight, suspicion);
            }
        } else if (now - lastFullNanos > patienceNanos()) {
            watch.resume(search.newUsual(), now);
            search = null;
        } else {
            search.advance(now);
        }
    }

    private long patienceNanos() {
        return Math.max(LEAST_PATIENCE_NANOS, 4 * cohort.slotNanos());
    }
}
