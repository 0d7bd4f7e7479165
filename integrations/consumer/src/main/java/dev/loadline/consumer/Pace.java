package dev.loadline.consumer;

import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import dev.loadline.limiter.Call;
import dev.loadline.limiter.Limit;
import dev.loadline.limiter.Limiter;
import dev.loadline.retry.Breaker;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import org.jspecify.annotations.Nullable;

/** Says when another call may start: by the adaptive limit, the breaker and the downstream's refusals. Not thread-safe. */
final class Pace {
    /** Enough to cover a fetch. More would keep work from the group's faster consumers. */
    private static final double READY_NANOS = 50e6;

    private final Limiter limiter;
    private final Breaker breaker;
    private final Pushback pushback;
    private boolean behind;
    private boolean idled;

    record Turn(Call slot, Permit breaker) {}

    Pace(String name, int most, Time time) {
        this.limiter = new Limiter(Limit.forBacklog(most), time, change -> {});
        this.breaker = Breaker.create(name, time);
        this.pushback = new Pushback(time);
    }

    @Nullable
    Turn tryStart() {
        if (pushback.isPaused()
                || running() >= pushback.cap()
                || !(breaker.tryAcquire(RequestContext.NONE) instanceof Permit permit)) {
            idled = true;
            return null;
        }
        Call slot = limiter.tryAcquire(0);
        if (slot == null) {
            permit.release(Outcome.IGNORED);
            return null;
        }
        return new Turn(slot, permit);
    }

    void onNothingReady() {
        idled |= running() < limiter.limit();
    }

    /** Called regularly. */
    void tick() {
        // While a backlog keeps every slot filled, the limit must find the knee rather than leave room.
        if (behind == idled) {
            behind = !idled;
            limiter.onShedding(behind);
        }
        idled = false;
        // An open breaker notices that its time is up only when asked.
        if (isPaused() && breaker.tryAcquire(RequestContext.NONE) instanceof Permit permit) {
            permit.release(Outcome.IGNORED);
        }
    }

    void onSuccess(Turn turn) {
        end(turn, Outcome.SUCCESS, Outcome.SUCCESS);
        pushback.onSuccess(limiter.limit());
    }

    /** @param again the message has failed before. A few poison messages must not open the breaker by their retries. */
    void onFailure(Turn turn, Outcome outcome, boolean again) {
        end(turn, again ? Outcome.IGNORED : outcome, again && isBreakerClosed() ? Outcome.IGNORED : outcome);
    }

    /** See {@link Pushback#onRefused}. */
    long onRefused(Turn turn, long retryAfterNanos, boolean again) {
        onIgnored(turn);
        return again ? 0 : pushback.onRefused(running(), retryAfterNanos);
    }

    void onIgnored(Turn turn) {
        end(turn, Outcome.IGNORED, Outcome.IGNORED);
    }

    private void end(Turn turn, Outcome forLimit, Outcome forBreaker) {
        limiter.release(turn.slot(), forLimit);
        turn.breaker().release(forBreaker);
    }

    boolean isBreakerClosed() {
        return breaker.state() == CircuitBreaker.State.CLOSED;
    }

    boolean isPaused() {
        return breaker.state() == CircuitBreaker.State.OPEN || pushback.isPaused();
    }

    int limit() {
        return Math.min(limiter.limit(), pushback.cap());
    }

    int running() {
        return limiter.inFlight();
    }

    /** How many messages should stand ready. */
    double appetite() {
        long meanNanos = limiter.meanNanos();
        return 1 + limit() * (1 + (meanNanos == 0 ? 0 : READY_NANOS / (double) meanNanos));
    }
}
