package dev.loadline.limiter;

import dev.loadline.core.Outcome;

/** Moving figures on how long calls have lately taken, by kind. One thread at a time may use it. */
final class RecentLatency {
    private static final int MEMORY_CALLS = 32;
    private static final int ENOUGH_CALLS = 8;

    private final int[] counts = new int[Call.KINDS];
    private final double[] means = new double[Call.KINDS];
    private final double[] variances = new double[Call.KINDS];
    private final double[] fastest = new double[Call.KINDS];
    private double sum;
    private double sumOfSquares;

    void add(Call call) {
        if (call.outcome() == Outcome.IGNORED) {
            return;
        }
        int kind = call.kind();
        double nanos = (double) call.latencyNanos(call.endNanos());
        counts[kind] = Math.min(counts[kind] + 1, MEMORY_CALLS);
        double weight = 1.0 / counts[kind];
        double error = nanos - means[kind];
        means[kind] += weight * error;
        variances[kind] = (1 - weight) * (variances[kind] + weight * error * error);
        fastest[kind] = counts[kind] == 1 ? nanos : Math.min(nanos, fastest[kind] + (nanos - fastest[kind]) / 256);
        sum += (nanos - sum) / MEMORY_CALLS;
        sumOfSquares += (nanos * nanos - sumOfSquares) / MEMORY_CALLS;
    }

    /** How long the call in a busy slot typically takes: the mean, weighted by the slot time that calls use. */
    long slotNanos() {
        return sum == 0 ? 0 : (long) (sumOfSquares / sum);
    }

    /** About the least that a call of this kind needs; zero if unknown. */
    long fastestNanos(int kind) {
        return counts[kind] < ENOUGH_CALLS ? 0 : (long) fastest[kind];
    }

    /** The age beyond which a call of this kind is an outlier; {@code otherwise} if none has ended yet. */
    long outlierNanos(int kind, long otherwise) {
        return counts[kind] == 0
                ? otherwise
                : (long) (means[kind] + Math.max(means[kind], 4 * Math.sqrt(variances[kind])));
    }
}
