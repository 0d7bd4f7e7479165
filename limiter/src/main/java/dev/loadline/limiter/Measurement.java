package dev.loadline.limiter;

/** Concurrency and latency over a set of calls. Latency is kept by kind, so that a change of mix is not a slowdown. */
final class Measurement {
    private final double[] counts = new double[Call.KINDS];
    private final double[] failures = new double[Call.KINDS];
    private final double[] sums = new double[Call.KINDS];
    private final double[] squares = new double[Call.KINDS];
    private double count;
    private double inFlightSum;
    private double inFlightSquares;

    /** The logarithm of a ratio of latencies, and its standard error. */
    record Change(double size, double error) {
        boolean isRiseBeyond(double ratio) {
            return size > Math.log(ratio) && size > 3.5 * error;
        }

        boolean isFallBeyond(double ratio) {
            return new Change(-size, error).isRiseBeyond(ratio);
        }
    }

    void add(Call call, long nowNanos, boolean failed) {
        double nanos = (double) Math.max(1, call.latencyNanos(nowNanos));
        int kind = call.kind();
        counts[kind]++;
        failures[kind] += failed ? 1 : 0;
        sums[kind] += nanos;
        squares[kind] += nanos * nanos;
        count++;
        inFlightSum += call.inFlight();
        inFlightSquares += (double) call.inFlight() * call.inFlight();
    }

    /** Adds the other's calls, after discounting our own by the factor {@code keep}. */
    void merge(Measurement other, double keep) {
        for (int kind = 0; kind < Call.KINDS; kind++) {
            counts[kind] = keep * counts[kind] + other.counts[kind];
            failures[kind] = keep * failures[kind] + other.failures[kind];
            sums[kind] = keep * sums[kind] + other.sums[kind];
            squares[kind] = keep * squares[kind] + other.squares[kind];
        }
        count = keep * count + other.count;
        inFlightSum = keep * inFlightSum + other.inFlightSum;
        inFlightSquares = keep * inFlightSquares + other.inFlightSquares;
    }

    double count() {
        return count;
    }

    double count(int kind) {
        return counts[kind];
    }

    double concurrency() {
        return inFlightSum / count;
    }

    double concurrencyVariance() {
        return Math.max(0, inFlightSquares / count - concurrency() * concurrency());
    }

    double meanNanos() {
        return total(sums) / count;
    }

    double meanNanos(int kind) {
        return sums[kind] / counts[kind];
    }

    double failedShare() {
        return total(failures) / count;
    }

    /** The standard deviation that one call adds to latency, relative to the mean. */
    double noise() {
        return changeFrom(this).error() * Math.sqrt(count / 2);
    }

    /**
     * How much slower these calls were than the other's. Each kind is compared with itself and weighted by the slot
     * time it used. Latency is divided by the share of calls that succeeded, or a service that times everything out
     * would seem to have room for more.
     */
    Change changeFrom(Measurement other) {
        double[] weights = new double[Call.KINDS];
        for (int kind = 0; kind < Call.KINDS; kind++) {
            // Effective size of the comparison; a variance needs more than one call on each side.
            weights[kind] = Math.min(counts[kind], other.counts[kind]) < 2
                    ? 0
                    : counts[kind] * other.counts[kind] / (counts[kind] + other.counts[kind]);
        }
        if (total(weights) == 0) {
            return new Change(0, Double.POSITIVE_INFINITY);
        }
        Change ours = weighted(weights);
        Change theirs = other.weighted(weights);
        return new Change(ours.size - theirs.size, Math.hypot(ours.error, theirs.error));
    }

    private Change weighted(double[] weights) {
        double latency = 0;
        double variance = 0;
        double weight = 0;
        double succeeded = 0;
        for (int kind = 0; kind < Call.KINDS; kind++) {
            if (weights[kind] > 0) {
                double mean = meanNanos(kind);
                latency += weights[kind] * mean;
                variance += weights[kind]
                        * weights[kind]
                        * Math.max(0, squares[kind] / counts[kind] - mean * mean)
                        / (counts[kind] - 1);
                weight += weights[kind];
                succeeded += weights[kind] * (1 - failures[kind] / counts[kind]);
            }
        }
        double share = Math.max(succeeded / weight, 1 / count);
        return new Change(
                Math.log(latency / share), Math.sqrt(variance / (latency * latency) + (1 - share) / (share * count)));
    }

    private static double total(double[] values) {
        double total = 0;
        for (double value : values) {
            total += value;
        }
        return total;
    }
}
