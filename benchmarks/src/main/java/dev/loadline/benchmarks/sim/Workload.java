package dev.loadline.benchmarks.sim;

import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** A service's numbers. {@code millis} is the mean service time over all routes. */
public record Workload(int knee, double millis, Spread spread, int routes, long seed) {
    private static final double LEAST_RATE = 5;
    private static final double MOST_RATE = 50_000;

    /** Draws a service that gets between 5 and 50,000 requests a second at this multiple of its capacity. */
    public static Workload draw(long seed, double load) {
        RandomGenerator random = new SplittableRandom(seed);
        while (true) {
            Workload drawn = new Workload(
                    (int) Math.round(logUniform(random, 2, 500)),
                    logUniform(random, 0.2, 2000),
                    List.of(Spread.values()).get(random.nextInt(Spread.values().length)),
                    random.nextBoolean() ? 1 : random.nextInt(2, 13),
                    seed);
            if (load * drawn.capacity() >= LEAST_RATE && load * drawn.capacity() <= MOST_RATE) {
                return drawn;
            }
        }
    }

    private static double logUniform(RandomGenerator random, double least, double most) {
        return least * Math.pow(most / least, random.nextDouble());
    }

    public Workload withService(int knee, double millis) {
        return new Workload(knee, millis, spread, routes, seed);
    }

    /** In requests per second. */
    public double capacity() {
        return knee * 1000 / millis;
    }

    /** How long figures are taken for: 15 seconds, or 300 service times if that is longer. */
    public double seconds() {
        return Math.max(15, 0.3 * millis);
    }

    /** Routes are equally popular, and the slowest takes five times as long as the fastest. */
    public double millis(int route) {
        return routes == 1 ? millis : millis * (1 + 4.0 * route / (routes - 1)) / 3;
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "knee %d, %.3g ms %s, %d route(s)",
                knee,
                millis,
                spread.name().toLowerCase(Locale.ROOT),
                routes);
    }
}
