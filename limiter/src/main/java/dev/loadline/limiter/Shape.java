package dev.loadline.limiter;

import java.util.function.DoubleUnaryOperator;

/**
 * The ways in which latency may depend on concurrency. Each is placed so that its knee is the least concurrency that
 * gets all but about 1% of the best throughput.
 */
enum Shape {
    /** Flat, and then proportional: a pool, or processors. */
    POOL(x -> Math.max(0, x)),

    /** Flat, and then so steep that throughput falls: contention. */
    CONTENDED(x -> 1.4 * Math.max(0, x)),

    /** A pool with work before and after it, which blurs the knee. */
    GRADUAL(x -> Math.log1p(12 * Math.exp(5 * x)) / 5),

    /** The Universal Scalability Law: throughput has a rounded peak. */
    ROUNDED(x -> Math.log1p(0.75 * Math.exp(2 * x)));

    @SuppressWarnings("ImmutableEnumChecker") // Pure functions.
    private final DoubleUnaryOperator curve;

    Shape(DoubleUnaryOperator curve) {
        this.curve = curve;
    }

    /** Both in logarithms: latency over that of an idle service, for concurrency over the knee. */
    double slowdown(double beyondKnee) {
        return curve.applyAsDouble(beyondKnee);
    }
}
