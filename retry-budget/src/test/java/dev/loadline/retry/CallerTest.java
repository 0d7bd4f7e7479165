package dev.loadline.retry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.RequestContext;
import dev.loadline.retry.metrics.CallerMetrics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored")
class CallerTest extends CallerFixture {
    @Test
    void aCallWithNoDeadlineGetsAFiniteOneAndIsCancelled() {
        CompletableFuture<String> call = destination(to -> {}).callAsync(this::pending);
        pass(29_999);
        assertThat(call).isNotDone();
        pass(1);
        assertThat(failureOf(call)).isInstanceOf(DeadlineExceededException.class);
        assertThat(attempts).singleElement().matches(Future::isCancelled);
    }

    @Test
    void onlyAChosenTimeoutShortensALongerDeadline() {
        Supplier<CompletionStage<Long>> left = () -> CompletableFuture.completedFuture(
                RequestContext.current().deadline().remaining().toMillis());
        assertThat(destination(to -> {}).in(within(60_000)).callAsync(left)).isCompletedWithValue(59_997L);
        Destination timed = destination(to -> to.timeout(Duration.ofSeconds(2)));
        assertThat(timed.in(within(60_000)).callAsync(left)).isCompletedWithValue(2000L);
        assertThat(timed.in(within(20)).callAsync(left)).isCompletedWithValue(19L);
    }

    @Test
    void callsThatFollowEachOtherShareOneTimerAndEachKeepsItsDeadline() {
        Destination to = destination(settings -> {});
        for (int i = 0; i < 1000; i++) {
            to.callAsync(CallerFixture::fine);
            pass(1);
        }
        assertThat(time.pendingTasks()).isEqualTo(1);
        CompletableFuture<String> sooner = to.in(within(1003)).callAsync(this::pending);
        pass(1000);
        assertThat(sooner).isCompletedExceptionally();
        to.in(within(100)).callAsync(CallerFixture::fine);
        CompletableFuture<String> later = to.in(within(1003)).callAsync(this::pending);
        pass(999);
        assertThat(later).isNotDone();
        pass(1);
        assertThat(later).isCompletedExceptionally();
    }

    @Test
    void eachDestinationHasItsOwnBudgetWhichCountsRetriesThatAreStillBackingOff() {
        Caller caller = builder.destination("default", to -> to.breaker(false)).build();
        IntStream.range(0, 500).forEach(i -> caller.to("a").repeatable().callAsync(this::failing));
        pass(5000);
        assertThat(attempts).hasSizeBetween(550, 560);
        attempts.clear();
        caller.to("b").repeatable().callAsync(this::failing);
        pass(5000);
        assertThat(attempts).hasSize(3);
    }

    @Test
    void aLongCalmSavesUpNoStorm() {
        Destination to = destination(settings -> settings.breaker(false));
        for (int i = 0; i < 60_000; i++) {
            to.callAsync(CallerFixture::fine);
            pass(10);
        }
        for (int i = 0; i < 2000; i++) {
            to.callAsync(this::failing);
            pass(10);
        }
        assertThat(attempts).hasSizeBetween(2200, 2240);
    }

    @Test
    void unrepeatableWorkIsRetriedOnlyIfItNeverConnected() {
        Destination to = builder.build().to("to");
        to.callAsync(this::failing);
        to.callAsync(this::pending);
        attempts.get(1).completeExceptionally(new UncheckedIOException(new ConnectException()));
        pass(1000);
        assertThat(attempts).hasSize(3);
    }

    @Test
    void nestedCallsDoNotMultiply() {
        Caller caller = builder.build();
        RequestContext request = within(10_000);
        caller.to("outer")
                .repeatable()
                .in(request)
                .callAsync(() -> caller.to("inner").repeatable().callAsync(this::failing));
        pass(5000);
        assertThat(attempts).hasSize(3);
        assertThat(request.retryMark().isSet()).isTrue();
    }

    @Test
    void aFallbackCoversFailuresButNotExpectedExceptions() throws Exception {
        Destination to =
                destination(settings -> settings.attempts(1)).expecting(NoSuchElementException.class::isInstance);
        assertThat(to.callAsync(this::failing, Exception::getMessage)).isCompletedWithValue("down");
        assertThat(to.in(within(0)).call(() -> "ran", failure -> "late")).isEqualTo("late");
        for (int i = 0; i < 200; i++) {
            assertThatThrownBy(() -> to.call(Optional.empty()::orElseThrow, failure -> "fell back"))
                    .isInstanceOf(NoSuchElementException.class);
        }
    }

    @Test
    void cancellingTheCallCancelsItsAttemptOrItsRetry() {
        Destination to = destination(settings -> {});
        to.callAsync(this::pending, failure -> "fell back").cancel(true);
        to.callAsync(this::failing).cancel(true);
        pass(5000);
        assertThat(attempts).hasSize(2).first().matches(Future::isCancelled);
    }

    private Destination hedging() {
        Destination to = destination(settings -> settings.hedge(true).breaker(false));
        for (int i = 0; i < 32; i++) {
            to.callAsync(this::pending);
            pass(10);
            attempts.remove(0).complete("ok");
        }
        return to;
    }

    @Test
    void aHedgeStartsAtTheQuantileAndSurvivesTheFirstAttemptsFailure() {
        CompletableFuture<String> call = hedging().callAsync(this::pending);
        pass(9);
        assertThat(attempts).hasSize(1);
        pass(1);
        attempts.get(0).completeExceptionally(new IOException());
        attempts.get(1).complete("hedge");
        assertThat(call).isCompletedWithValue("hedge");
    }

    @Test
    void withTheBudgetEmptyTheFirstAttemptRunsOnAndAFailureIsHeardAtOnce() {
        Destination to = hedging();
        List<CompletableFuture<String>> calls =
                Stream.generate(() -> to.callAsync(this::pending)).limit(50).toList();
        pass(20);
        assertThat(attempts).hasSizeBetween(60, 68);
        attempts.get(48).complete("first");
        attempts.get(49).completeExceptionally(new IOException());
        assertThat(calls.get(48)).isCompletedWithValue("first");
        assertThat(calls.get(49)).isCompletedExceptionally();
    }

    @Test
    void theAdaptiveLimitFindsADestinationsKnee() {
        Destination to = destination(settings -> settings.adaptiveLimit(true).timeout(Duration.ofSeconds(1)));
        long[] freeAtMillis = new long[10];
        Random random = new Random(1);
        AtomicInteger served = new AtomicInteger();
        for (int millis = 0; millis < 20_000; millis++) {
            for (int i = 0; i < (millis < 10_000 ? millis % 4 / 3 : 2); i++) {
                to.callAsync(() -> {
                            Arrays.sort(freeAtMillis);
                            long now = time.elapsed().toMillis();
                            freeAtMillis[0] = Math.max(now, freeAtMillis[0]) + 15 + random.nextInt(11);
                            CompletableFuture<String> answer = new CompletableFuture<>();
                            time.schedule((freeAtMillis[0] - now) * 1_000_000, () -> answer.complete("ok"));
                            return answer;
                        })
                        .thenRun(served::incrementAndGet);
            }
            pass(1);
        }
        assertThat(to.snapshot().limit().orElseThrow()).isBetween(8, 16);
        assertThat(served.get()).isGreaterThan(2500 + 4700);
    }

    @Test
    void aBlockingCallIsInterruptedAtItsDeadlineAndLeavesNoInterruptBehind() {
        Destination to = Caller.builder()
                .destination("to", settings -> settings.timeout(Duration.ofMillis(20)))
                .build()
                .to("to");
        assertThatThrownBy(() -> to.call(() -> {
                    while (!Thread.currentThread().isInterrupted()) {
                        LockSupport.park();
                    }
                    return "late";
                }))
                .isInstanceOf(DeadlineExceededException.class);
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void blockingRetriesRunOnTheCallingThread() throws Exception {
        List<Thread> threads = new ArrayList<>();
        assertThat(Caller.builder().build().to("to").repeatable().call(() -> {
                    threads.add(Thread.currentThread());
                    return List.of("a", "b", "c").get(5 - threads.size());
                }))
                .isEqualTo("c");
        assertThat(threads).hasSize(3).containsOnly(Thread.currentThread());
    }

    @Test
    void timeoutsHedgesAndResultsRaceWithoutLosingACallOrASlot() throws Exception {
        Destination to = Caller.builder()
                .destination(
                        "to",
                        settings -> settings.hedgeAt(0.5)
                                .adaptiveLimit(true)
                                .breaker(false)
                                .timeout(Duration.ofMillis(2)))
                .build()
                .to("to")
                .repeatable();
        ExecutorService threads = Executors.newFixedThreadPool(8);
        List<Callable<Boolean>> calls = new Random(1)
                .ints(3000, 0, 3000)
                .<Callable<Boolean>>mapToObj(micros -> () -> {
                    to.call(
                            () -> {
                                LockSupport.parkNanos(micros * 1000L);
                                return 1 / (micros % 7);
                            },
                            failure -> 0);
                    return Thread.interrupted();
                })
                .toList();
        for (Future<Boolean> interrupted : threads.invokeAll(calls)) {
            assertThat(interrupted.get()).isFalse();
        }
        threads.shutdown();
        org.awaitility.Awaitility.await().until(() -> to.snapshot().inFlight() == 0);
    }

    @Test
    void metersAreBoundedAndRemoved() {
        Caller caller = builder.build();
        var registry = new io.micrometer.core.instrument.simple.SimpleMeterRegistry();
        try (CallerMetrics metrics = new CallerMetrics(caller)) {
            metrics.bindTo(registry);
            IntStream.range(0, 40).forEach(i -> caller.to("a").repeatable().callAsync(this::failing));
            IntStream.range(0, 1000).forEach(i -> caller.to("host" + i).callAsync(CallerFixture::fine));
            assertThat(registry.get("loadline.client.attempts")
                            .tags("destination", "a", "kind", "first", "result", "failed")
                            .timer()
                            .count())
                    .isEqualTo(20);
            assertThat(registry.get("loadline.client.breaker.open")
                            .tag("destination", "a")
                            .gauge()
                            .value())
                    .isEqualTo(1);
            assertThat(registry.get("loadline.client.budget.denied").counter().count())
                    .isPositive();
            assertThat(registry.getMeters()).hasSizeLessThan(410);
        }
        assertThat(registry.getMeters()).isEmpty();
    }

    @Test
    void aStageThatCannotBeCancelledStillTimesOutAndIsRetried() {
        Destination to = destination(settings -> {});
        CompletableFuture<String> hung = to.callAsync(() -> new CompletableFuture<String>().minimalCompletionStage());
        CompletableFuture<String> failed = to.callAsync(() -> failing().minimalCompletionStage());
        pass(30_000);
        assertThat(failureOf(hung)).isInstanceOf(DeadlineExceededException.class);
        assertThat(failureOf(failed)).isInstanceOf(IOException.class);
        assertThat(attempts).hasSize(3);
    }
}
