package dev.loadline.backpressure;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Checks;
import dev.loadline.core.internal.Durations;
import dev.loadline.core.internal.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.DoubleSupplier;
import java.util.function.Function;

/**
 * A Caffeine cache whose popular entries never expire under their readers. Misses share one load, as in {@link SingleFlight}.
 * A hit near the end of an entry's life may start a refresh, at a random moment, so that processes do not all load at once
 * (Vattani, Chierichetti and Lowenstein, "Optimal Probabilistic Cache Stampede Prevention", 2015). Thread-safe.
 */
public final class RefreshingCache<K, V> {
    /** The paper's beta. It is above the paper's 1 so that a refresh has more time to end before the entry does. */
    private static final double EAGERNESS = 2;

    private final Cache<K, Entry<V>> entries;
    private final SingleFlight<K, Entry<V>> loads;
    private final long lifeNanos;
    private final Time time;
    private final DoubleSupplier random;

    private record Entry<V>(V value, long loadedAtNanos, long loadNanos) {}

    /**
     * @param timeToLive no value is served for longer than this after its load ended
     * @param loader starts a load without blocking. A failure is not cached.
     */
    public RefreshingCache(
            int maxEntries, Duration timeToLive, Function<? super K, ? extends CompletionStage<V>> loader) {
        this(
                maxEntries,
                timeToLive,
                loader,
                Time.system(),
                () -> ThreadLocalRandom.current().nextDouble());
    }

    RefreshingCache(
            int maxEntries,
            Duration timeToLive,
            Function<? super K, ? extends CompletionStage<V>> loader,
            Time time,
            DoubleSupplier random) {
        this.lifeNanos = Durations.clampedNanos(Checks.positive("timeToLive", timeToLive));
        this.time = time;
        this.random = random;
        this.entries = Caffeine.newBuilder()
                .maximumSize(Checks.atLeast("maxEntries", 1, maxEntries))
                .expireAfterWrite(timeToLive)
                .ticker(time::nanos)
                .build();
        this.loads = new SingleFlight<>(
                key -> {
                    long startNanos = time.nanos();
                    CompletionStage<V> load = loader.apply(key);
                    return Futures.cancelWith(
                            load.thenApply(value -> new Entry<>(value, time.nanos(), time.nanos() - startNanos))
                                    .toCompletableFuture(),
                            load);
                },
                SingleFlight.DEFAULT_TIMEOUT,
                time,
                entries::put);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // If a refresh fails, the entry lives out its time.
    public CompletableFuture<V> get(K key) {
        Entry<V> entry = entries.getIfPresent(key);
        if (entry == null) {
            return loads.get(key, () -> entries.getIfPresent(key)).thenApply(Entry::value);
        }
        double leadNanos = -EAGERNESS * (double) entry.loadNanos() * Math.log(random.getAsDouble());
        // A load that is slow for the entry's life would otherwise run all the time.
        if ((double) (time.nanos() - entry.loadedAtNanos()) + Math.min(leadNanos, lifeNanos / 2.0)
                >= (double) lifeNanos) {
            loads.join(key, () -> null);
        }
        return CompletableFuture.completedFuture(entry.value());
    }

    /** Drops the entry. A load that is under way will not be cached. */
    public void invalidate(K key) {
        loads.forget(key);
        entries.invalidate(key);
    }
}
