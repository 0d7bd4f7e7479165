package dev.loadline.retry;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Decision;
import dev.loadline.core.Permit;
import dev.loadline.core.RejectedException;
import dev.loadline.core.RequestContext;
import dev.loadline.core.internal.Causes;
import dev.loadline.core.internal.Futures;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A service that we call. Immutable: {@link #repeatable()} and its like return views, which share the budget and the breaker. */
public final class Destination {
    private final AtomicReference<Link> latest;
    private final Repeat repeat;
    private final @Nullable RequestContext context;
    private final Predicate<Throwable> expected;

    /**
     * The state at one moment.
     *
     * @param budget how many retries or hedges could be made now
     * @param inFlight attempts under the adaptive limit; zero without one
     */
    public record Snapshot(String name, CircuitBreaker.State breaker, double budget, OptionalInt limit, int inFlight) {}

    Destination(Link link) {
        this(new AtomicReference<>(link), Repeat.IF_NOT_RUN, null, failure -> false);
    }

    private Destination(
            AtomicReference<Link> latest,
            Repeat repeat,
            @Nullable RequestContext context,
            Predicate<Throwable> expected) {
        this.latest = latest;
        this.repeat = repeat;
        this.context = context;
        this.expected = expected;
    }

    /** For work that may run twice, even at once. Other work is retried only if it failed to connect. */
    public Destination repeatable() {
        return new Destination(latest, Repeat.FREELY, context, expected);
    }

    /** Takes the deadline and the priority from this context instead of {@link RequestContext#current()}. */
    public Destination in(RequestContext context) {
        return new Destination(latest, repeat, requireNonNull(context), expected);
    }

    /** For exceptions that are answers, such as "no such order". They are not retried, held against the destination, or given to a fallback. */
    public Destination expecting(Predicate<Throwable> expected) {
        return new Destination(latest, repeat, context, requireNonNull(expected));
    }

    /**
     * Runs the work, which should be one request to the destination, on this thread. When time is up the thread is interrupted;
     * that interrupt is cleared before this returns. Only a hedge runs on another thread.
     *
     * @throws RejectedException if the breaker, the throttle or the limit refused
     * @throws DeadlineExceededException if time ran out
     * @throws Exception what the last attempt threw
     */
    public <T extends @Nullable Object> T call(Callable<T> work) throws Exception {
        link().requireNoReplicas();
        return this.<T>prepare(repeat, attempt -> run(attempt, work)).await();
    }

    /** A request to one server of a destination with {@linkplain DestinationBuilder#replicas replicas}. */
    @FunctionalInterface
    public interface ServerWork<T extends @Nullable Object> {
        /** Throw {@link RejectedException} only if the server, a {@code host:port}, has refused, so that nothing ran. */
        T run(String server) throws Exception;
    }

    /** Like {@link #call(Callable)}, on a server for this key, or with null on any. Retries and hedges go to others. */
    public <T extends @Nullable Object> T callOn(@Nullable String key, ServerWork<T> work) throws Exception {
        return this.<T>prepare(repeat, attempt -> run(attempt, () -> work.run(server(attempt, key))))
                .await();
    }

    public <T extends @Nullable Object> CompletableFuture<T> callOnAsync(
            @Nullable String key, Function<String, ? extends CompletionStage<T>> work) {
        return this.<T>prepare(repeat, attempt -> start(attempt, () -> work.apply(server(attempt, key))))
                .start();
    }

    private String server(Attempt<?> attempt, @Nullable String key) {
        String server = attempt.chooseServer(key);
        if (server == null) {
            throw new IllegalStateException("The destination " + link().name + " has no replicas");
        }
        return server;
    }

    private <T extends @Nullable Object> void run(Attempt<T> attempt, Callable<T> work) {
        T result;
        try {
            result = attempt.interruptibly(work);
        } catch (Exception | Error e) {
            end(attempt, e);
            return;
        }
        attempt.end(result, null, Verdict.ANSWERED);
    }

    /** Like {@link #call(Callable)}, but a failure, a refusal or a timeout gives the fallback's result. */
    public <T extends @Nullable Object> T call(Callable<T> work, Function<Exception, T> fallback) throws Exception {
        try {
            return call(work);
        } catch (Exception e) {
            if (!fallsBack(e)) {
                throw e;
            }
            return fallback.apply(e);
        }
    }

    /**
     * Like {@link #call(Callable)}, for work that starts without blocking. A stage that is a {@link Future} is cancelled when time is
     * up, when a hedge wins, or when the returned future is cancelled.
     */
    public <T extends @Nullable Object> CompletableFuture<T> callAsync(Supplier<? extends CompletionStage<T>> work) {
        link().requireNoReplicas();
        return this.<T>prepare(repeat, attempt -> start(attempt, work)).start();
    }

    private <T extends @Nullable Object> void start(Attempt<T> attempt, Supplier<? extends CompletionStage<T>> work) {
        try {
            CompletionStage<T> stage = work.get();
            attempt.onCancel(() -> Futures.cancel(stage));
            stage.whenComplete((result, failure) -> {
                if (failure == null) {
                    attempt.end(result, null, Verdict.ANSWERED);
                } else {
                    end(attempt, Causes.unwrap(failure));
                }
            });
        } catch (RuntimeException | Error e) {
            end(attempt, e);
        }
    }

    public <T extends @Nullable Object> CompletableFuture<T> callAsync(
            Supplier<? extends CompletionStage<T>> work, Function<Exception, T> fallback) {
        CompletableFuture<T> call = callAsync(work);
        return Futures.cancelWith(
                call.exceptionallyCompose(failure -> failure instanceof Exception e && fallsBack(e)
                        ? CompletableFuture.completedFuture(fallback.apply(e))
                        : CompletableFuture.failedFuture(failure)),
                call);
    }

    private boolean fallsBack(Exception failure) {
        return !(failure instanceof InterruptedException
                || failure instanceof CancellationException
                || expected.test(failure));
    }

    private void end(Attempt<?> attempt, Throwable failure) {
        Verdict verdict = Verdict.ofThrown(failure);
        try {
            verdict = expected.test(failure) ? Verdict.ANSWERED : verdict;
        } finally {
            attempt.end(null, failure, verdict);
        }
    }

    /** For those who write a wrapper: a call that has not begun. Its time counts from now. */
    public <T extends @Nullable Object> Call<T> prepare(Repeat repeat, Call.Operation<T> operation) {
        return new Call<>(link(), context(), repeat, operation);
    }

    /**
     * For those who write a wrapper: asks only the breaker, for a stream, which is neither repeated nor timed.
     * Release the permit as soon as the destination has answered or failed.
     */
    public Decision tryOpen() {
        Breaker breaker = link().breaker;
        return breaker == null ? Permit.FREE : breaker.tryAcquire(context());
    }

    private RequestContext context() {
        return context == null ? RequestContext.current() : context;
    }

    private Link link() {
        Link link = requireNonNull(latest.get());
        return link.rules == link.caller.rules() ? link : requireNonNull(latest.updateAndGet(Link::upToDate));
    }

    public Snapshot snapshot() {
        Link link = link();
        Slots slots = link.slots;
        return new Snapshot(
                link.name,
                link.breaker == null ? CircuitBreaker.State.DISABLED : link.breaker.state(),
                link.budget.balance(link.caller.time.nanos()),
                slots == null ? OptionalInt.empty() : slots.limit(),
                slots == null ? 0 : slots.inFlight());
    }
}
