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

    /** A failure quicker than this, or than the usual call, was a refusal or a bug, and not the effect of load. */
    private static final long QUICK_FAILURE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final Deque<Call> pending = new ArrayDeque<>();
    private @Nullable Call newestEnded;

    void add(Call call) {
        if (pending.size() < MOST_PENDING) {
            pending.add(call);
        }
    }

    /** Takes note of any call's end, a member's or not. */
    void onEnd(Call call) {
        if (newestEnded == null || call.startNanos() - newestEnded.startNanos() > 0) {
            newestEnded = call;
        }
    }

    /** Moves the oldest member into the measurement and returns it, if its latency is known well enough. */
    @Nullable
    Call measureNext(Measurement into, long nowNanos) {
        while (!pending.isEmpty() && pending.element().isAside()) {
            pending.remove();
        }
        Call call = pending.peek();
        if (call == null || (call.outcome() == null && !isStraggler(call, nowNanos, into))) {
            return null;
        }
        pending.remove();
        boolean failed = call.outcome() == Outcome.FAILED || call.outcome() == Outcome.TIMED_OUT;
        boolean quick = call.outcome() == Outcome.FAILED
                && call.latencyNanos(nowNanos)
                        < Math.max(QUICK_FAILURE_NANOS, (long) call.kind().usual.mean() / 2);
        if (call.outcome() != Outcome.IGNORED && !quick) {
            into.add(call, nowNanos, failed);
        }
        return call;
    }

    /** Measures as many members as can be measured by now, and returns whether that was all of them. */
    boolean measureAll(Measurement into, long nowNanos) {
        while (measureNext(into, nowNanos) != null) {}
        return pending.isEmpty();
    }

    /** An old call is no outlier unless a later one has overtaken it, and few are like it. Else everything is slow. */
    private boolean isStraggler(Call call, long nowNanos, Measurement measured) {
        boolean rare = 12 * (measured.unfinished() + 1) <= measured.count();
        return newestEnded != null
                && newestEnded.startNanos() - call.startNanos() > 0
                && call.latencyNanos(nowNanos) > (rare ? 1 : 8) * call.kind().outlierNanos();
    }

    /** Whether the oldest member is clearly taking longer than is usual. */
    boolean isRunningLate(long nowNanos) {
        Call call = pending.peek();
        return call != null
                && call.kind().isKnown()
                && call.latencyNanos(nowNanos) > call.kind().lateNanos() * 1.2;
    }

    /** Empties this cohort, and returns its newest members as another. */
    Cohort takeNewest(int count) {
        Cohort newest = new Cohort();
        while (newest.pending.size() < count && !pending.isEmpty()) {
            newest.pending.addFirst(pending.removeLast());
        }
        pending.clear();
        return newest;
    }
}
