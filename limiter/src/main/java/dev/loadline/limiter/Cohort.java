package dev.loadline.limiter;

import dev.loadline.core.Outcome;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Calls in order of admission. Taking them in order of completion would favour the fastest, exactly when the slow ones
 * are the news. So a call is measured only after all before it, and one that lags far behind counts at its age.
 */
final class Cohort {
    private static final int MOST_PENDING = 4096;
    private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A failure quicker than this, or than the usual call, was a refusal or a bug, and not the effect of load. */
    private static final long QUICK_FAILURE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final Deque<Call> pending = new ArrayDeque<>();
    private final RecentLatency recent = new RecentLatency();
    private @Nullable Call newestEnded;

    void add(Call call) {
        if (pending.size() < MOST_PENDING) {
            pending.add(call);
        }
    }

    /** Takes note of any call's end, a member's or not. */
    void onEnd(Call call) {
        recent.add(call);
        if (newestEnded == null || call.startNanos() - newestEnded.startNanos() > 0) {
            newestEnded = call;
        }
    }

    /**
     * Moves the oldest member into the measurement, if its latency is known well enough.
     *
     * @param patienceNanos the least age at which an unfinished call may be counted
     * @param usual the latency of a healthy service, as far as known
     */
    boolean measureNext(Measurement into, long nowNanos, long patienceNanos, Measurement usual) {
        Call call = pending.peek();
        if (call == null || (call.outcome() == null && !isStraggler(call, nowNanos, patienceNanos))) {
            return false;
        }
        pending.remove();
        boolean failed = call.outcome() == Outcome.FAILED || call.outcome() == Outcome.TIMED_OUT;
        double usualNanos =
                usual.count(call.kind()) > 0 && usual.failedShare() < 0.5 ? usual.meanNanos(call.kind()) : 0;
        boolean quick = call.latencyNanos(nowNanos) < Math.max(QUICK_FAILURE_NANOS, (long) usualNanos);
        if (call.outcome() != Outcome.IGNORED && !(failed && quick)) {
            into.add(call, nowNanos, failed);
        }
        return true;
    }

    /** Unless a later call has overtaken it, an old call is no outlier: everything is slow. */
    private boolean isStraggler(Call call, long nowNanos, long patienceNanos) {
        return newestEnded != null
                && newestEnded.startNanos() - call.startNanos() > 0
                && call.latencyNanos(nowNanos)
                        > Math.max(patienceNanos, recent.outlierNanos(call.kind(), SECOND_NANOS));
    }

    /** Measures as many members as can be measured by now. */
    void measure(Measurement into, long nowNanos, Measurement usual) {
        while (measureNext(into, nowNanos, 0, usual)) {}
    }

    void keepNewest(int count) {
        while (pending.size() > count) {
            pending.remove();
        }
    }

    boolean isEmpty() {
        return pending.isEmpty();
    }

    long slotNanos() {
        return recent.slotNanos();
    }
}
