package dev.loadline.benchmarks.load;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** The fates and latencies of a set of requests. */
public final class Counts {
    private final Map<Fate, Histogram> microsByFate = new EnumMap<>(Fate.class);

    public void add(Fate fate, long latencyNanos) {
        histogram(fate).recordValue(Math.max(0, latencyNanos / 1000));
    }

    public Counts plus(Counts other) {
        Counts sum = new Counts();
        for (Counts part : List.of(this, other)) {
            part.microsByFate.forEach((fate, micros) -> sum.histogram(fate).add(micros));
        }
        return sum;
    }

    public long count(Fate fate) {
        return histogram(fate).getTotalCount();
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
        return count(fate) == 0 ? Double.NaN : histogram(fate).getValueAtPercentile(percentile) / 1e3;
    }

    private Histogram histogram(Fate fate) {
        return microsByFate.computeIfAbsent(fate, unused -> new Histogram(3));
    }
}
