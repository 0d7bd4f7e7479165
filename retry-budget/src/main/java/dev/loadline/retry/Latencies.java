package dev.loadline.retry;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** A quantile of a destination's latest latencies. Thread-safe. */
final class Latencies {
    private static final int KEPT = 512;
    private static final int PER_UPDATE = 32;

    /** Below this, a hedge would mostly race the scheduler. */
    private static final long LEAST_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final double quantile;
    private final AtomicLongArray latest = new AtomicLongArray(KEPT);
    private final AtomicLong count = new AtomicLong();
    private volatile long quantileNanos = Long.MAX_VALUE;

    Latencies(double quantile) {
        this.quantile = quantile;
    }

    /** {@link Long#MAX_VALUE} until it is known. */
    long quantileNanos() {
        return quantileNanos;
    }

    void add(long nanos) {
        long seen = count.incrementAndGet();
        latest.set((int) ((seen - 1) % KEPT), nanos);
        if (seen % PER_UPDATE == 0) {
            long[] sorted = IntStream.range(0, (int) Math.min(seen, KEPT))
                    .mapToLong(latest::get)
                    .sorted()
                    .toArray();
            quantileNanos = Math.max(LEAST_NANOS, sorted[(int) (quantile * (sorted.length - 1))]);
        }
    }
}
