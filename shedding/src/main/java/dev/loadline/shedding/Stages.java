package dev.loadline.shedding;

import dev.loadline.backpressure.internal.HiddenQueue;
import dev.loadline.backpressure.internal.WaitQueue;
import dev.loadline.core.Guard;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Alarms;
import dev.loadline.core.internal.Faults;
import dev.loadline.limiter.Limiter;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What all requests through one gate share, under one set of settings. {@link Passage} takes each request through them. */
record Stages(
        Mode mode,
        Time time,
        Alarms alarms,
        List<Guard> guards,
        Faults guardFaults,
        Quotas quotas,
        Cap streams,
        Limiter limiter,
        WaitQueue queue,
        HiddenQueue hiddenQueue,
        SlowClients slowClients,
        Intake intake,
        Replies replies,
        RetryAfter retryAfter,
        Tally tally,
        GateLog log,
        Listeners listeners) {

    private static final long LEAST_GRACE_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** How long work keeps its permit after its client has left. */
    long graceNanos() {
        return Math.max(LEAST_GRACE_NANOS, limiter.patienceNanos());
    }

    /** Gives the rejection its retry time, and makes it known. */
    Rejection report(RequestContext request, Rejection bare) {
        tally.onRejected(request.priority(), bare.reason());
        Rejection rejection =
                bare.retryAfter().isZero() ? new Rejection(bare.reason(), retryAfter.choose(request.priority())) : bare;
        log.onRejected(bare.reason());
        listeners.onRejected(request, rejection);
        return rejection;
    }
}
