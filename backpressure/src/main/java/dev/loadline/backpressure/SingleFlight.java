package dev.loadline.backpressure;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Deadline;
import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Causes;
import dev.loadline.core.internal.Checks;
import dev.loadline.core.internal.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets concurrent requests for one key share one load. Nothing is kept once the load has ended. Thread-safe.
 *
 * <p>The load belongs to no waiter. It has the priority of the first, but a deadline of its own, and goes on when a waiter
 * cancels or runs out of time.
 */
public final class SingleFlight<K, V> {
    static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
    private static final int MOST_LOADS = 100_000;

    private final Function<? super K, ? extends CompletionStage<V>> loader;
    private final Duration timeout;
    private final Time time;
    private final BiConsumer<K, V> onLoaded;
    private final ConcurrentMap<K, CompletableFuture<V>> flights = new ConcurrentHashMap<>();

    /** @param loader starts a load without blocking. A load that takes over 30 seconds is cancelled. */
    public SingleFlight(Function<? super K, ? extends CompletionStage<V>> loader) {
        this(loader, DEFAULT_TIMEOUT);
    }

    public SingleFlight(Function<? super K, ? extends CompletionStage<V>> loader, Duration timeout) {
        this(loader, timeout, Time.system(), (key, value) -> {});
    }

    /** {@code onLoaded} hears of a value before any waiter does, unless its key was forgotten meanwhile. */
    SingleFlight(
            Function<? super K, ? extends CompletionStage<V>> loader,
            Duration timeout,
            Time time,
            BiConsumer<K, V> onLoaded) {
        this.loader = requireNonNull(loader);
        this.timeout = Checks.positive("timeout", timeout);
        this.time = time;
        this.onLoaded = onLoaded;
    }

    /** A future of the caller's own. It fails with {@link DeadlineExceededException} at the current request's deadline. */
    public CompletableFuture<V> get(K key) {
        return get(key, () -> null);
    }

    /** {@code meanwhile} gives the value if it has arrived since the caller last looked. */
    CompletableFuture<V> get(K key, Supplier<@Nullable V> meanwhile) {
        Deadline deadline = RequestContext.current().deadline();
        CompletableFuture<V> own = new CompletableFuture<>();
        if (deadline.isFinite()) {
            expire(own, deadline);
        }
        if (!own.isDone()) {
            relay(join(key, meanwhile), own);
        }
        return own;
    }

    /** Later requests start a new load, as they must after the value has changed. Those already waiting get the old one. */
    public void forget(K key) {
        flights.remove(key);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Failures reach the flight.
    CompletableFuture<V> join(K key, Supplier<@Nullable V> meanwhile) {
        if (flights.size() >= MOST_LOADS && !flights.containsKey(key)) {
            return CompletableFuture.failedFuture(new RejectedException(new Rejection(Reason.QUEUE_FULL)));
        }
        CompletableFuture<V> flight = new CompletableFuture<>();
        CompletableFuture<V> earlier = flights.putIfAbsent(key, flight);
        if (earlier != null) {
            return earlier;
        }
        V arrived = meanwhile.get();
        if (arrived != null) {
            flights.remove(key, flight);
            flight.complete(arrived);
            return flight;
        }
        CompletableFuture<V> load = new CompletableFuture<>();
        relay(
                load.whenComplete((value, failure) -> flights.computeIfPresent(key, (same, current) -> {
                    if (current != flight) {
                        return current;
                    }
                    if (failure == null) {
                        onLoaded.accept(key, value);
                    }
                    return null;
                })),
                flight);
        start(key, load);
        return flight;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Failures reach the load.
    private void start(K key, CompletableFuture<V> load) {
        Deadline deadline = Deadline.after(timeout, time);
        expire(load, deadline);
        try (RequestContext.Scope scope =
                RequestContext.current().detached().withDeadline(deadline).enter()) {
            CompletionStage<V> stage = loader.apply(key);
            relay(stage, load);
            Futures.cancelWith(load, stage);
        } catch (RuntimeException | Error e) {
            load.completeExceptionally(e);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Cancelling a timer cannot fail.
    private void expire(CompletableFuture<V> future, Deadline deadline) {
        Runnable expiry = () -> future.completeExceptionally(
                new DeadlineExceededException("The deadline passed before the load ended"));
        if (deadline.isExpired()) {
            expiry.run();
        } else {
            Time.Timer timer = time.scheduleAside(deadline.remainingNanos(), expiry);
            future.whenComplete((value, failure) -> timer.cancel());
        }
    }

    private static <V> void relay(CompletionStage<V> from, CompletableFuture<V> to) {
        from.whenComplete((value, failure) -> {
            if (failure == null) {
                to.complete(value);
            } else {
                to.completeExceptionally(Causes.unwrap(failure));
            }
        });
    }
}
