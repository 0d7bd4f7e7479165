package dev.loadline.benchmarks.load;

import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * What to send, and when. The same plan gives the same requests at the same moments.
 *
 * @param retries how often a client tries again, at once, after anything but a success
 */
public record Plan(List<Endpoint> mix, List<Phase> phases, Duration clientTimeout, int retries, long seed) {
    /** One kind of request, and its weight in the traffic. Each header is {@code Name: value}. */
    public record Endpoint(String name, String method, String path, List<String> headers, String body, double weight) {
        public Endpoint(String name, String method, String path, double weight) {
            this(name, method, path, List.of(), "", weight);
        }
    }

    /** The length is a whole number of {@linkplain Results#TICK ticks}. */
    public record Phase(String name, Duration length, double perSecond) {}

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

    Plan then(Phase next) {
        return new Plan(mix, Stream.concat(phases.stream(), Stream.of(next)).toList(), clientTimeout, retries, seed);
    }

    int drawEndpoint(RandomGenerator random) {
        double left =
                random.nextDouble() * mix.stream().mapToDouble(Endpoint::weight).sum();
        int endpoint = 0;
        while (endpoint < mix.size() - 1 && (left -= mix.get(endpoint).weight()) >= 0) {
            endpoint++;
        }
        return endpoint;
    }
}
