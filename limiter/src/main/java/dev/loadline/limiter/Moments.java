package dev.loadline.limiter;

/** A running mean and variance in which old values fade. */
final class Moments {
    private double count;
    private double mean;
    private double variance;

    /** {@code memory} is about how many values count. */
    void add(double value, double memory) {
        count = Math.min(count, memory) + 1;
        double error = value - mean;
        mean += error / count;
        variance = (1 - 1 / count) * (variance + error * error / count);
    }

    /** Keeps the figures, but lets them weigh no more than this many values. */
    void fade(double memory) {
        count = Math.min(count, memory);
    }

    double count() {
        return count;
    }

    double mean() {
        return mean;
    }

    double variance() {
        return variance;
    }

    double deviation() {
        return Math.sqrt(variance);
    }

    /** The variance over the square of the mean: 0 for constant values, 1 for exponential ones. */
    double variability() {
        return mean == 0 ? 0 : variance / (mean * mean);
    }
}
