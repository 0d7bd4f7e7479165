package dev.loadline.benchmarks.load;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** What to send, and when. The same plan gives the same requests at the same moments. */
public record Plan(List<Endpoint> mix, List<Phase> phases, Duration clientTimeout, long seed) {
    /** One kind of request, and its share of the traffic. The shares of a plan add up to 1. */
    public record Endpoint(String name, String method, String path, double share) {}

    public record Phase(String name, Duration length, double perSecond) {}

    /** A request, and the moment after the start at which it is due. */
    record Arrival(long dueNanos, int phase, int endpoint) {}

    public Duration length() {
        return start(phases.size());
    }

    public Duration start(int phase) {
        return phases.stream().limit(phase).map(Phase::length).reduce(Duration.ZERO, Duration::plus);
    }

    public Phase phaseAt(Duration elapsed) {
        int phase = 0;
        while (phase < phases.size() - 1 && start(phase + 1).compareTo(elapsed) <= 0) {
            phase++;
        }
        return phases.get(phase);
    }

    /** Poisson arrivals, in order. */
    List<Arrival> arrivals() {
        RandomGenerator random = new SplittableRandom(seed);
        List<Arrival> arrivals = new ArrayList<>();
        for (int phase = 0; phase < phases.size(); phase++) {
            double meanGapNanos = 1e9 / phases.get(phase).perSecond();
            long endNanos = start(phase + 1).toNanos();
            long due = start(phase).toNanos();
            while ((due += (long) (random.nextExponential() * meanGapNanos)) < endNanos) {
                arrivals.add(new Arrival(due, phase, endpointAt(random.nextDouble())));
            }
        }
        return arrivals;
    }

    private int endpointAt(double quantile) {
        int endpoint = 0;
        for (double below = mix.get(0).share(); below <= quantile && endpoint < mix.size() - 1; ) {
            below += mix.get(++endpoint).share();
        }
        return endpoint;
    }
}
