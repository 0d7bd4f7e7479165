package dev.loadline.limiter;

/** What a quantity has been like lately: over the last half minute, or the last few hundred values if that is longer. */
final class Usual {
    private static final double MEMORY_NANOS = 30e9;
    private static final double LEAST_MEMORY = 512;

    private final Moments moments = new Moments();
    private long learnedAtNanos;

    void learn(double value, long nowNanos) {
        double kept = moments.count() * (1 - (nowNanos - learnedAtNanos) / MEMORY_NANOS);
        moments.add(value, Math.max(LEAST_MEMORY, kept));
        learnedAtNanos = nowNanos;
    }

    Moments moments() {
        return moments;
    }

    double mean() {
        return moments.mean();
    }
}
