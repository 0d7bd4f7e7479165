package dev.loadline.benchmarks.clients;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.RetryPolicy;
import dev.failsafe.Timeout;
import dev.loadline.retry.Caller;
import dev.loadline.retry.Destination;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.timelimiter.TimeLimiter;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The cost of one successful call. Loadline always has a timeout. The peers' decorators are built once. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(3)
public class CallCost {
    private static final Duration TIMEOUT = Duration.ofSeconds(1);

    private final Destination destination = Caller.builder()
            .destination("to", to -> to.timeout(TIMEOUT))
            .build()
            .to("to")
            .repeatable();
    private final ScheduledThreadPoolExecutor scheduler = new ScheduledThreadPoolExecutor(1);
    private final Callable<String> retried = Retry.decorateCallable(
            Retry.ofDefaults("to"), CircuitBreaker.ofDefaults("to").decorateCallable(() -> "ok"));
    private final Supplier<CompletionStage<String>> timed = Retry.decorateCompletionStage(
            Retry.ofDefaults("to"),
            scheduler,
            CircuitBreaker.ofDefaults("to")
                    .decorateCompletionStage(
                            TimeLimiter.of(TIMEOUT).decorateCompletionStage(scheduler, CallCost::stage)));
    private final FailsafeExecutor<Object> failsafe = Failsafe.with(
            RetryPolicy.ofDefaults(),
            dev.failsafe.CircuitBreaker.ofDefaults(),
            Timeout.builder(TIMEOUT).withInterrupt().build());

    public CallCost() {
        scheduler.setRemoveOnCancelPolicy(true);
    }

    private static CompletableFuture<String> stage() {
        return CompletableFuture.completedFuture("ok");
    }

    @Benchmark
    public Object loadline() throws Exception {
        return destination.call(() -> "ok");
    }

    @Benchmark
    public Object loadlineAsync() {
        return destination.callAsync(CallCost::stage).join();
    }

    @Benchmark
    public Object resilience4jNoTimeout() throws Exception {
        return retried.call();
    }

    /** Its time limiter takes only futures. One that is already complete is its cheapest case. */
    @Benchmark
    public Object resilience4jAsyncWithTimeout() {
        return timed.get().toCompletableFuture().join();
    }

    @Benchmark
    public Object failsafeWithTimeout() {
        return failsafe.get(() -> "ok");
    }

    @TearDown
    public void stop() {
        scheduler.shutdownNow();
    }
}
