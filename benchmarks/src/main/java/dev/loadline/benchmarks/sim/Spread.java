package dev.loadline.benchmarks.sim;

import java.util.random.RandomGenerator;

/** How service times vary around their mean. */
public enum Spread {
    CONSTANT,
    /** Evenly within 30% either way. */
    MILD,
    EXPONENTIAL,
    /** Log-normal, with a standard deviation of about twice the mean. */
    HEAVY;

    /** A factor whose mean is 1. */
    public double draw(RandomGenerator random) {
        return switch (this) {
            case CONSTANT -> 1;
            case MILD -> random.nextDouble(0.7, 1.3);
            case EXPONENTIAL -> random.nextExponential();
            case HEAVY -> Math.exp(1.25 * random.nextGaussian() - 1.25 * 1.25 / 2);
        };
    }
}
