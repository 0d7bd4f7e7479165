package dev.loadline.retry;

import dev.loadline.core.Decision;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.retry.internal.Budget;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import org.jspecify.annotations.Nullable;

/** What all calls to one destination share, under one set of rules. */
final class Link {
    final String name;
    final Rules rules;
    final Policy policy;
    final Caller caller;
    final Budget budget;
    final Throttle throttle;
    final @Nullable Breaker breaker;
    final @Nullable Latencies latencies;
    final @Nullable Slots slots;

    /** Through a time of not enforcing, this keeps the breaker, the latencies and the limit. */
    private final @Nullable Link lastEnforcing;

    /** Takes over from the earlier link whatever the new rules still call for. */
    Link(String name, Rules rules, Caller caller, @Nullable Link earlier) {
        this.name = name;
        this.rules = rules;
        this.policy = rules.of(name);
        this.caller = caller;
        this.budget = earlier != null ? earlier.budget : new Budget(caller.time.nanos());
        this.throttle = earlier != null ? earlier.throttle : new Throttle(caller.time, caller.random);
        Link from = earlier == null ? null : earlier.lastEnforcing;
        this.breaker = from != null
                        && from.policy.breaker() == policy.breaker()
                        && from.policy.ownBreaker() == policy.ownBreaker()
                ? from.breaker
                : newBreaker();
        this.latencies = from != null && from.policy.hedgeQuantile() == policy.hedgeQuantile()
                ? from.latencies
                : policy.hedgeQuantile() > 0 ? new Latencies(policy.hedgeQuantile()) : null;
        this.slots = from != null && from.policy.limit() == policy.limit()
                ? from.slots
                : policy.limit() ? new Slots(caller.time) : null;
        this.lastEnforcing = policy.enforcing() ? this : from;
    }

    private @Nullable Breaker newBreaker() {
        CircuitBreaker own = policy.ownBreaker();
        return !policy.breaker()
                ? null
                : own == null ? Breaker.create(name, caller.time) : new Breaker(own, false, caller.time);
    }

    /** This link, or its successor if the rules have changed. */
    Link upToDate() {
        Rules now = caller.rules();
        return now == rules ? this : new Link(name, now, caller, this);
    }

    /** A call that picks no server would get neither routing nor a breaker. */
    void requireNoReplicas() {
        if (policy.replicas() != null) {
            throw new IllegalStateException(
                    "The destination " + name + " has replicas; use callOn, callOnAsync or LoadlineHttpClient");
        }
    }

    /** A refusal, or the breaker's permit. */
    Decision admit(RequestContext context, CallerListener.Kind kind) {
        if (kind == CallerListener.Kind.FIRST && policy.enforcing() && throttle.refuses(context.priority())) {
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
