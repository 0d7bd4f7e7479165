package dev.loadline.retry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.Guard;
import dev.loadline.core.Headers;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("FutureReturnValueIgnored")
class BreakerTest extends CallerFixture {
    private final CircuitBreaker own = CircuitBreaker.of(
            "own",
            CircuitBreakerConfig.custom()
                    .permittedNumberOfCallsInHalfOpenState(1)
                    .ignoreExceptions(ArithmeticException.class)
                    .build());

    private void halfOpen() {
        own.transitionToOpenState();
        own.transitionToHalfOpenState();
    }

    @Test
    void opensAfterALongCalmAndClosesWhenHealed() {
        Destination to = destination(settings -> settings.attempts(1));
        IntStream.range(0, 1000).forEach(i -> to.callAsync(CallerFixture::fine));
        IntStream.range(0, 1000).forEach(i -> to.callAsync(this::failing));
        assertThat(attempts).hasSize(50);
        assertThat(failureOf(to.callAsync(CallerFixture::fine))).hasMessage("CIRCUIT_OPEN");
        pass(5001);
        IntStream.range(0, 5).forEach(i -> to.callAsync(CallerFixture::fine));
        assertThat(to.snapshot().breaker()).isEqualTo(State.CLOSED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cancelled", "ignored", "refused", "never returns"})
    void aLostTrialDoesNotWedgeEvenAUsersBreaker(String fate) {
        Destination to =
                destination(settings -> settings.breaker(own).attempts(1).timeout(Duration.ofDays(1)));
        halfOpen();
        CompletableFuture<String> trial = to.callAsync(this::pending);
        assertThat(failureOf(to.callAsync(CallerFixture::fine))).hasMessage("CIRCUIT_OPEN");
        switch (fate) {
            case "cancelled" -> trial.cancel(true);
            case "ignored" -> attempts.get(0).completeExceptionally(new ArithmeticException());
            case "refused" ->
                attempts.get(0).completeExceptionally(new RejectedException(new Rejection(Reason.QUEUE_FULL)));
            default -> pass(5000);
        }
        assertThat(to.callAsync(CallerFixture::fine)).isCompletedWithValue("ok");
        assertThat(own.getState()).isEqualTo(State.CLOSED);
    }

    @Test
    void aUsersBreakerSeesATimeoutAsResilience4jsOwn() {
        CircuitBreaker listing = CircuitBreaker.of(
                "listing",
                CircuitBreakerConfig.custom()
                        .recordExceptions(IOException.class, TimeoutException.class)
                        .build());
        destination(settings -> settings.breaker(listing).timeout(Duration.ofSeconds(1)))
                .callAsync(this::pending);
        pass(1000);
        assertThat(listing.getMetrics().getNumberOfFailedCalls()).isEqualTo(1);
    }

    @Test
    void aResultFromBeforeItOpenedIsNoTrial() {
        destination(settings -> settings.breaker(own)).callAsync(this::pending);
        halfOpen();
        attempts.get(0).complete("old");
        assertThat(own.getState()).isEqualTo(State.HALF_OPEN);
    }

    @Test
    void onlyTheDestinationsOwnTimeoutIsEvidence() {
        Destination to = destination(settings -> settings.timeout(Duration.ofSeconds(1)));
        IntStream.range(0, 200).forEach(i -> to.in(within(80)).callAsync(this::pending));
        pass(70);
        attempts.subList(0, 100)
                .forEach(attempt -> attempt.completeExceptionally(new IOException("gave up just before we did")));
        pass(100);
        assertThat(to.snapshot().breaker()).isEqualTo(State.CLOSED);
        IntStream.range(0, 20).forEach(i -> to.callAsync(this::pending));
        pass(1000);
        assertThat(to.snapshot().breaker()).isEqualTo(State.OPEN);
    }

    /** The status, or zero if the call was not sent. */
    private static int get(Destination to, Priority priority, IntSupplier status, Map<String, List<String>> headers) {
        return to.in(RequestContext.of(priority))
                .<Integer>prepare(Repeat.NEVER, attempt -> {
                    int code = status.getAsInt();
                    attempt.respond(code, code, name -> headers.getOrDefault(name, List.of()));
                })
                .start()
                .exceptionally(refused -> 0)
                .join();
    }

    @Test
    void aSheddingDestinationIsThrottledFromTheBottomAndRecovers() {
        Destination to = destination(settings -> {});
        Map<Priority, Integer> unsent =
                new EnumMap<>(Map.of(Priority.CRITICAL, 0, Priority.NORMAL, 0, Priority.LOW, 0));
        for (int millis = 0; millis < 10_000; millis += 10) {
            // There is room for 3 of 20.
            AtomicInteger room = new AtomicInteger(3);
            for (int i = 0; i < 20; i++) {
                Priority priority = i < 1 ? Priority.CRITICAL : i < 5 ? Priority.NORMAL : Priority.LOW;
                unsent.merge(
                        priority,
                        get(to, priority, () -> room.getAndDecrement() > 0 ? 200 : 503, Map.of()) == 0 ? 1 : 0,
                        Integer::sum);
            }
            pass(10);
        }
        assertThat(unsent.get(Priority.CRITICAL)).isZero();
        assertThat(unsent.get(Priority.NORMAL)).isLessThan(40);
        assertThat(unsent.get(Priority.LOW)).isGreaterThan(13_000);
        for (int millis = 0; millis < 6000; millis++) {
            get(to, Priority.LOW, () -> 200, Map.of());
            pass(1);
        }
        assertThat(IntStream.range(0, 100).map(i -> get(to, Priority.LOW, () -> 200, Map.of())))
                .containsOnly(200);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nothingBut503OpensItUnlessLoadlineSentThem(boolean loadline) {
        Destination to = destination(settings -> {});
        for (int i = 0; i < 300; i++) {
            get(
                    to,
                    Priority.CRITICAL,
                    () -> 503,
                    loadline ? Map.of(Headers.REJECTED, List.of("QUEUE_FULL")) : Map.of());
            pass(10);
        }
        assertThat(to.snapshot().breaker()).isEqualTo(loadline ? State.CLOSED : State.OPEN);
    }

    @Test
    void asAGuardItFailsOnlyItsRoute() {
        Guard guard = Breaker.create("reports").onRoute("reports");
        RequestContext other = RequestContext.of(Priority.NORMAL);
        IntStream.range(0, 20)
                .forEach(i -> ((Permit) guard.tryAcquire(other.withRoute("reports"))).release(Outcome.FAILED));
        assertThat(guard.tryAcquire(other.withRoute("reports"))).isEqualTo(new Rejection(Reason.CIRCUIT_OPEN));
        assertThat(guard.tryAcquire(other)).isInstanceOf(Permit.class);
    }

    @Test
    void aQuick504FromAHostThatWasNotToldTheDeadlineCounts() {
        Destination to = destination(settings -> {}).in(within(10_000));
        IntStream.range(0, 20)
                .forEach(i -> to.<Integer>prepare(Repeat.NEVER, attempt -> attempt.respond(504, 504, name -> List.of()))
                        .start());
        assertThat(to.snapshot().breaker()).isEqualTo(State.OPEN);
    }
}
