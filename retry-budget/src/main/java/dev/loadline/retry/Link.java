package dev.loadline.retry;

import dev.loadline.core.Decision;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import org.jspecify.annotations.Nullable;

/** What all calls to one destination share. */
final class Link {
    final String name;
    final Policy policy;
    final Caller caller;
    final Budget budget;
    final Throttle throttle;
    final @Nullable Breaker breaker;
    final @Nullable Latencies latencies;
    final @Nullable Slots slots;

    Link(String name, Policy policy, Caller caller) {
        this.name = name;
        this.policy = policy;
        this.caller = caller;
        this.budget = new Budget(caller.time.nanos());
        this.throttle = new Throttle(caller.time, caller.random);
        CircuitBreaker own = policy.ownBreaker();
        this.breaker = !policy.breaker()
                ? null
                : own == null ? Breaker.standard(name, caller.time) : new Breaker(own, false, caller.time);
        this.latencies = policy.hedgeQuantile() > 0 ? new Latencies(policy.hedgeQuantile()) : null;
        this.slots = policy.limit() ? new Slots(caller.time) : null;
    }

    /** A refusal, or the breaker's permit. */
    Decision admit(RequestContext context, CallerListener.Kind kind) {
        if (kind == CallerListener.Kind.FIRST && throttle.refuses(context.priority())) {
            return new Rejection(Reason.THROTTLED);
        }
        return breaker == null ? Permit.FREE : breaker.tryAcquire(context);
    }

    /** Asked before a response is given up, so that the caller gets that rather than a refusal. */
    boolean welcomesRetry(Priority priority) {
        return (breaker == null || breaker.state() != CircuitBreaker.State.OPEN) && !throttle.refuses(priority);
    }

    /** A hedge needs a destination with room to spare. */
    boolean welcomesHedge() {
        return !throttle.isActive()
                && (slots == null || slots.inFlight() < slots.limit().orElse(Integer.MAX_VALUE))
                && (breaker == null
                        || (breaker.state() != CircuitBreaker.State.OPEN
                                && breaker.state() != CircuitBreaker.State.HALF_OPEN));
    }
}
