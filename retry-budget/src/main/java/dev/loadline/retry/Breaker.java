package dev.loadline.retry;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Decision;
import dev.loadline.core.Guard;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A Resilience4j circuit breaker that cannot wedge half-open. Every destination has one. As a {@link Guard} it also fails a
 * broken route fast: {@code Gate.builder().guard(Breaker.create("reports").onRoute("reports"))}. Thread-safe.
 */
public final class Breaker implements Guard {
    private static final int WINDOW = 100;

    /** A trial that takes longer gives its place to another. Its result still counts. */
    private static final long TRIAL_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final Rejection OPEN = new Rejection(Reason.CIRCUIT_OPEN);

    private final CircuitBreaker circuit;
    private final boolean standard;
    private final Time time;

    /** Once the standard window holds only successes, one more changes nothing, and so need not take its lock. */
    private final AtomicInteger successesInARow = new AtomicInteger();

    Breaker(CircuitBreaker circuit, boolean standard, Time time) {
        this.circuit = circuit;
        this.standard = standard;
        this.time = time;
    }

    /** Opens for 5 seconds when half of the last 100 calls, and at least 10 of 20, have failed. */
    public static Breaker create(String name) {
        return create(name, Time.system());
    }

    /** With your instance's own thresholds. */
    public static Breaker of(CircuitBreaker instance) {
        return new Breaker(requireNonNull(instance), false, Time.system());
    }

    /** For tests: with the clock. */
    public static Breaker create(String name, Time time) {
        long originNanos = time.nanos();
        InstantSource clock = () -> Instant.EPOCH.plusNanos(time.nanos() - originNanos);
        return new Breaker(
                CircuitBreaker.of(
                        name,
                        CircuitBreakerConfig.custom()
                                .slidingWindowSize(WINDOW)
                                .minimumNumberOfCalls(20)
                                .waitDurationInOpenState(Duration.ofSeconds(5))
                                .permittedNumberOfCallsInHalfOpenState(5)
                                .clock(clock.withZone(ZoneOffset.UTC))
                                .build()),
                true,
                time);
    }

    /** A guard that watches and refuses only the requests of this route. */
    public Guard onRoute(String route) {
        return request -> request.route().equals(route) ? tryAcquire(request) : Permit.FREE;
    }

    public CircuitBreaker.State state() {
        return circuit.getState();
    }

    @Override
    public Decision tryAcquire(RequestContext request) {
        return circuit.tryAcquirePermission() ? new Pass() : OPEN;
    }

    /** Like {@link Permit#release}, but exactly once, and it lets a user's breaker see what was thrown. */
    static void release(Permit permit, Outcome outcome, @Nullable Throwable failure) {
        if (permit instanceof Pass pass) {
            pass.end(outcome, failure);
        }
    }

    /** Resilience4j counts what its {@code recordExceptions} lacks as a success, so this keeps to the types that users list. */
    private static Throwable recorded(@Nullable Throwable failure) {
        if (failure instanceof DeadlineExceededException) {
            return new TimeoutException(failure.getMessage()).initCause(failure);
        }
        return failure != null ? failure : new ErrorResponse();
    }

    /** True once released. */
    @SuppressWarnings("serial") // Never serialized.
    private final class Pass extends AtomicBoolean implements Permit {
        private final long startNanos = standard ? 0 : time.nanos();

        private final @Nullable Trial trial = state() == CircuitBreaker.State.HALF_OPEN ? new Trial() : null;

        @Override
        public void release(Outcome outcome) {
            if (!getAndSet(true)) {
                end(outcome, null);
            }
        }

        void end(Outcome outcome, @Nullable Throwable failure) {
            boolean holdsPlace = trial != null && trial.end();
            // Resilience4j would take a result from before it opened for a trial's.
            if (trial == null && state() == CircuitBreaker.State.HALF_OPEN) {
                return;
            }
            // The standard breaker leaves slowness to deadlines.
            long nanos = standard ? 0 : time.nanos() - startNanos;
            if (outcome == Outcome.IGNORED) {
                if (holdsPlace) {
                    circuit.releasePermission();
                }
            } else if (outcome != Outcome.SUCCESS) {
                circuit.onError(nanos, TimeUnit.NANOSECONDS, recorded(failure));
                successesInARow.set(0);
            } else if (!standard || trial != null || successesInARow.get() < 2 * WINDOW) {
                circuit.onSuccess(nanos, TimeUnit.NANOSECONDS);
                successesInARow.incrementAndGet();
            }
        }
    }

    private final class Trial {
        private final AtomicBoolean holdsPlace = new AtomicBoolean(true);
        private final Time.Timer timer = time.schedule(TRIAL_NANOS, () -> {
            if (holdsPlace.getAndSet(false)) {
                circuit.releasePermission();
            }
        });

        /** Returns whether it still had its place. */
        boolean end() {
            timer.cancel();
            return holdsPlace.getAndSet(false);
        }
    }

    private static final class ErrorResponse extends IOException {
        private static final long serialVersionUID = 1;

        ErrorResponse() {
            super("The response had an error status");
        }
    }
}
