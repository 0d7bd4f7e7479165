package dev.loadline.benchmarks.clients;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.Policy;
import dev.failsafe.RetryPolicy;
import dev.failsafe.Timeout;
import dev.loadline.core.internal.DaemonThreads;
import dev.loadline.retry.Caller;
import dev.loadline.retry.LoadlineHttpClient;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.core.IntervalFunction;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import io.github.resilience4j.timelimiter.TimeLimiter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** Each library around the JDK's client: three attempts, jittered backoff from 50 ms, and a timeout around it all. */
public enum Library {
    LOADLINE("Loadline"),
    RESILIENCE4J("Resilience4j"),
    FAILSAFE("Failsafe");

    private static final ScheduledExecutorService SCHEDULER =
            Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("peer-timer"));

    private final String title;

    Library(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }

    /** Gives a GET's status. The peers' breakers are for one destination. */
    interface Client {
        CompletableFuture<Integer> get(URI uri, Duration timeout);
    }

    Client client(boolean breaker, boolean hedge) {
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        return switch (this) {
            case LOADLINE -> {
                HttpClient wrapped = LoadlineHttpClient.wrap(
                        http,
                        Caller.builder()
                                .propagateTo("127.0.0.1")
                                .destination(
                                        "default", to -> to.breaker(breaker).hedge(hedge))
                                .build());
                yield (uri, timeout) -> send(wrapped, uri, timeout);
            }
            case RESILIENCE4J -> resilience4j(http, breaker);
            case FAILSAFE -> failsafe(http, breaker);
        };
    }

    private static CompletableFuture<Integer> send(HttpClient http, URI uri, Duration timeout) {
        return http.sendAsync(
                        HttpRequest.newBuilder(uri).timeout(timeout).build(), HttpResponse.BodyHandlers.discarding())
                .thenApply(HttpResponse::statusCode);
    }

    private static Client resilience4j(HttpClient http, boolean breaker) {
        Retry retry = Retry.of(
                "bench",
                RetryConfig.<Integer>custom()
                        .maxAttempts(3)
                        .intervalFunction(IntervalFunction.ofExponentialRandomBackoff(50, 2))
                        .retryOnResult(status -> status >= 500)
                        .build());
        CircuitBreaker circuit = CircuitBreaker.of(
                "bench",
                CircuitBreakerConfig.custom()
                        .recordResult(status -> (int) status >= 500)
                        .build());
        if (!breaker) {
            circuit.transitionToDisabledState();
        }
        return (uri, timeout) -> TimeLimiter.of(timeout)
                .executeCompletionStage(
                        SCHEDULER,
                        () -> retry.executeCompletionStage(
                                SCHEDULER, () -> circuit.executeCompletionStage(() -> send(http, uri, timeout))))
                .toCompletableFuture();
    }

    /** Failsafe's breaker would open on the first failure by default, so it gets Resilience4j's thresholds. */
    private static Client failsafe(HttpClient http, boolean breaker) {
        RetryPolicy<Integer> retry = RetryPolicy.<Integer>builder()
                .withMaxAttempts(3)
                .withBackoff(Duration.ofMillis(50), Duration.ofSeconds(2))
                .withJitter(0.5)
                .handleResultIf(status -> status >= 500)
                .build();
        Policy<Integer> circuit = dev.failsafe.CircuitBreaker.<Integer>builder()
                .withFailureThreshold(50, 100)
                .handleResultIf(status -> status >= 500)
                .build();
        return (uri, timeout) -> {
            FailsafeExecutor<Integer> executor = Failsafe.with(Timeout.<Integer>of(timeout), retry);
            return (breaker ? executor.compose(circuit) : executor).getStageAsync(() -> send(http, uri, timeout));
        };
    }
}
