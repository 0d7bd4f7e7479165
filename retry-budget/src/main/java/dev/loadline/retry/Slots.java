package dev.loadline.retry;

import dev.loadline.backpressure.ThreadUse;
import dev.loadline.backpressure.internal.Applicant;
import dev.loadline.backpressure.internal.WaitQueue;
import dev.loadline.core.Admission;
import dev.loadline.core.Decision;
import dev.loadline.core.Permit;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import dev.loadline.limiter.Limit;
import dev.loadline.limiter.Limiter;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The gate's limit and queue, in front of a destination. */
final class Slots {
    private final Limiter limiter;
    private final WaitQueue queue;

    Slots(Time time) {
        // The work runs elsewhere, so our own processors say nothing about it.
        this.limiter = new Limiter(Limit.adaptive(1, Limit.NONE, () -> 0), time, change -> {});
        this.queue = new WaitQueue(limiter, null, null, time);
    }

    OptionalInt limit() {
        int limit = limiter.limit();
        return limit == Limit.NONE ? OptionalInt.empty() : OptionalInt.of(limit);
    }

    int inFlight() {
        return limiter.inFlight();
    }

    /** Calls made for one route probably do the same work. The permit must be released exactly once. */
    Admission acquire(RequestContext context) {
        return queue.acquire(context, context.route().hashCode(), new Applicant() {
            @Override
            public Decision onGranted(dev.loadline.limiter.Call slot, long waitedNanos) {
                return (Permit) outcome -> queue.release(slot, outcome);
            }

            @Override
            public Decision onRefused(Reason reason) {
                return new Rejection(reason);
            }

            @Override
            public void onCancelled() {}

            @Override
            public @Nullable String tenant() {
                return context.tenant();
            }

            @Override
            public @Nullable ThreadUse threads() {
                return null;
            }
        });
    }
}
