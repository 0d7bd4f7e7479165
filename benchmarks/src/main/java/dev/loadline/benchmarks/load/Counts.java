package dev.loadline.benchmarks.load;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** The fates and latencies of a set of requests. */
public final class Counts {
    private final Map<Fate, Histogram> microsByFate = new EnumMap<>(Fate.class);

    private final int digits;

    public Counts() {
        this(3);
    }

    /** Fewer significant digits take less memory. */
    Counts(int digits) {
        this.digits = digits;
    }

    public static Counts sum(List<Counts> parts) {
        Counts sum = new Counts();
        parts.forEach(part ->
                part.microsByFate.forEach((fate, micros) -> sum.micros(fate).add(micros)));
        return sum;
    }

    public void add(Fate fate, long latencyNanos) {
        micros(fate).recordValue(Math.max(0, latencyNanos / 1000));
    }

    public Counts plus(Counts other) {
        return sum(List.of(this, other));
    }

    public long count(Fate fate) {
        Histogram micros = microsByFate.get(fate);
        return micros == null ? 0 : micros.getTotalCount();
    }

    public long total() {
        return microsByFate.values().stream()
                .mapToLong(Histogram::getTotalCount)
                .sum();
    }

    public long refused() {
        return count(Fate.REFUSED) + count(Fate.REFUSED_WITHOUT_RETRY_AFTER);
    }

    /** NaN if there were no requests. */
    public double share(Fate fate) {
        return (double) count(fate) / total();
    }

    /** NaN if no request had that fate. */
    public double millis(Fate fate, double percentile) {
        return count(fate) == 0 ? Double.NaN : micros(fate).getValueAtPercentile(percentile) / 1e3;
    }

    Histogram micros(Fate fate) {
        return microsByFate.computeIfAbsent(fate, unused -> new Histogram(digits));
    }
}
