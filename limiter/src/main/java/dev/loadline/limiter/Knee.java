package dev.loadline.limiter;

import java.util.Arrays;

/**
 * What the experiments so far say about the knee, as a probability for each place it could be.
 *
 * <p>Each hypothesis is a knee, a {@link Shape} and an amount of jitter. It keeps its own estimate of the idle latency,
 * as a Kalman filter does, and gains weight when it predicts a round well. No baseline is trusted: between any two
 * rounds the idle latency may have jumped, or the knee may have. So a slow round alone proves nothing, while latency
 * that follows the limit down and up soon does. All quantities are logarithms.
 */
final class Knee {
    private static final double GRID = 0.05;

    /** Reaches about 20,000. The highest place stands for "no knee". */
    private static final int PLACES = 200;

    private static final Shape[] SHAPES = Shape.values();
    private static final double[] SHAPE_ODDS = {0.6, 0.2, 0.12, 0.08};

    /** How much rounds differ for no reason that their own calls show, as on a noisy machine. */
    private static final double[] JITTERS = {0.01, 0.04, 0.12};

    private static final double[] JITTER_ODDS = {0.5, 0.4, 0.1};
    private static final int MODELS = SHAPES.length * JITTERS.length;

    // The chances of each kind of change, per round.
    private static final double CREEP = 0.01;
    private static final double LATENCY_JUMP = 0.01;
    private static final double KNEE_JUMP = 0.003;
    private static final double HICCUP = 0.02;

    private static final double NEGLIGIBLE = 1e-9;

    private Hypotheses now = new Hypotheses();
    private Hypotheses next = new Hypotheses();

    /** For each hypothesis its weight, and the mean and variance of its idle latency. */
    private static final class Hypotheses {
        final double[] weights = new double[MODELS * PLACES];
        final double[] means = new double[MODELS * PLACES];
        final double[] variances = new double[MODELS * PLACES];
    }

    /** @param settled the service ran at the usual concurrency for long, so its knee is unlikely to be far below it */
    Knee(double usualConcurrency, boolean settled, double usualError) {
        double level = Math.log(Math.max(1, usualConcurrency));
        for (int i = 0; i < now.weights.length; i++) {
            double beyond = level - GRID * (i % PLACES);
            now.weights[i] = prior(i) * (settled && beyond > 0 ? Math.exp(-3 * beyond) : 1);
            now.means[i] = -shape(i).slowdown(beyond);
            now.variances[i] = usualError * usualError;
        }
        normalize(now.weights);
    }

    /** For the calls that raised the suspicion. They were picked for being slow, so a jump is as likely as not. */
    void learnFromSuspects(double concurrency, double slowdown, double error) {
        learn(Math.log(concurrency), slowdown, error, 0.5);
    }

    void learn(double concurrency, double slowdown, double error) {
        learn(Math.log(concurrency), slowdown, error, LATENCY_JUMP);
    }

    private void learn(double level, double slowdown, double error, double latencyJump) {
        Blend overall = new Blend();
        for (int i = 0; i < now.weights.length; i++) {
            overall.add(now.weights[i], now.means[i], now.variances[i]);
        }
        Blend blend = new Blend();
        for (int i = 0; i < now.weights.length; i++) {
            int place = i % PLACES;
            double jitter = square(JITTERS[i / PLACES % JITTERS.length]);
            double drift = jitter / 16;
            double queueing = shape(i).slowdown(level - GRID * place);
            // No shape is exact, least of all far beyond the knee.
            double misfit = square(0.08 * queueing);
            blend.start(slowdown - queueing, error * error + jitter + misfit);
            for (int from = place == 0 ? i : i - 1; from <= (place == PLACES - 1 ? i : i + 1); from++) {
                double chance = from == i ? 1 - latencyJump - HICCUP - 2 * CREEP : CREEP;
                blend.weigh(chance * now.weights[from], now.means[from], now.variances[from] + drift);
            }
            blend.weigh(latencyJump * now.weights[i], now.means[i], 2);
            blend.weigh(KNEE_JUMP * prior(i), overall.mean(), overall.variance() + drift);
            blend.weigh(KNEE_JUMP / 8 * prior(i), overall.mean(), 2);
            blend.weighAsHiccup(HICCUP * now.weights[i], now.means[i], now.variances[i] + drift);
            next.weights[i] = blend.weight;
            next.means[i] = blend.mean();
            next.variances[i] = blend.variance();
        }
        normalize(next.weights);
        Hypotheses spare = now;
        now = next;
        next = spare;
    }

    /** The processors were busy at this concurrency. That is no proof, since other work may have kept them so. */
    void learnSaturatedAt(double concurrency) {
        double level = Math.log(concurrency);
        Arrays.setAll(now.weights, i -> now.weights[i] * (GRID * (i % PLACES) > level ? 0.1 : 1));
        normalize(now.weights);
    }

    /** The concurrency that the knee is at or below with this probability. */
    double quantile(double probability) {
        double below = 0;
        int place = 0;
        while (place < PLACES - 1 && (below += chanceAt(place)) < probability) {
            place++;
        }
        return Math.exp(GRID * place);
    }

    private double chanceAt(int place) {
        double chance = 0;
        for (int i = place; i < now.weights.length; i += PLACES) {
            chance += now.weights[i];
        }
        return chance;
    }

    private static Shape shape(int hypothesis) {
        return SHAPES[hypothesis / PLACES / JITTERS.length];
    }

    private static double prior(int hypothesis) {
        int model = hypothesis / PLACES;
        return SHAPE_ODDS[model / JITTERS.length] * JITTER_ODDS[model % JITTERS.length] / PLACES;
    }

    private static void normalize(double[] weights) {
        double total = Arrays.stream(weights).sum();
        Arrays.setAll(weights, i -> weights[i] / total);
    }

    private static double square(double x) {
        return x * x;
    }

    /** Several accounts of the idle latency, weighed by how well each explains a round, and merged into one. */
    private static final class Blend {
        private double observed;
        private double noise;
        private double weight;
        private double sum;
        private double sumOfSquares;

        /** {@code observed} is the idle latency that the round implies, and {@code noise} its variance. */
        void start(double observed, double noise) {
            this.observed = observed;
            this.noise = noise;
            weight = 0;
            sum = 0;
            sumOfSquares = 0;
            add(Double.MIN_NORMAL * 1e100, observed, noise);
        }

        void weigh(double chance, double mean, double variance) {
            if (chance > NEGLIGIBLE) {
                double gain = variance / (variance + noise);
                add(chance * density(observed - mean, variance + noise), mean + gain * (observed - mean), gain * noise);
            }
        }

        /** The round was slowed by something that has passed, such as a collector pause. */
        void weighAsHiccup(double chance, double mean, double variance) {
            if (chance > NEGLIGIBLE && observed > mean) {
                add(chance * 2 * density(observed - mean, 1 + noise), mean, variance);
            }
        }

        void add(double share, double mean, double variance) {
            weight += share;
            sum += share * mean;
            sumOfSquares += share * (variance + mean * mean);
        }

        double mean() {
            return sum / weight;
        }

        double variance() {
            return Math.max(0, sumOfSquares / weight - square(mean()));
        }

        /** Student's t with seven degrees of freedom, unscaled. Its tails forgive a variance that was estimated too low. */
        private static double density(double distance, double variance) {
            return 1 / (Math.sqrt(variance) * square(square(1 + distance * distance / (7 * variance))));
        }
    }
}
