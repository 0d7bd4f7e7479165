package dev.loadline.limiter;

import java.util.ArrayList;
import java.util.List;

/** Concurrency and latency over a set of calls. Each call's latency is set against the usual one of its kind. */
final class Measurement {
    private record Sample(Call call, double nanos) {}

    private final List<Sample> samples = new ArrayList<>();
    private final Moments concurrency = new Moments();
    private int compared;
    private int failures;
    private int unfinished;
    private double actual;
    private double expected;
    private double actualSquares;
    private double expectedSquares;
    private double products;
    private double usualVariance;
    private double usualMeanVariance;

    void add(Call call, long nowNanos, boolean failed) {
        double nanos = (double) Math.max(1, call.latencyNanos(nowNanos));
        concurrency.add(call.inFlight(), Double.POSITIVE_INFINITY);
        failures += failed ? 1 : 0;
        unfinished += call.outcome() == null ? 1 : 0;
        Kind kind = call.kind();
        if (!kind.isKnown()) {
            kind.usual.learn(nanos / (compared == 0 ? 1 : actual / expected), nowNanos);
            return;
        }
        double usual = kind.usual.mean();
        if (!failed) {
            samples.add(new Sample(call, nanos));
        }
        compared++;
        actual += nanos;
        expected += usual;
        actualSquares += nanos * nanos;
        expectedSquares += usual * usual;
        products += nanos * usual;
        usualVariance += kind.usual.moments().variance();
        usualMeanVariance +=
                kind.usual.moments().variance() / kind.usual.moments().count();
    }

    /** Makes these latencies part of what is usual, or at least the latest {@code memory} of them. */
    void teachLatency(long nowNanos, double memory) {
        samples.forEach(sample -> sample.call.kind().usual.moments().fade(memory));
        teach(1, nowNanos);
    }

    /** Teaches only how the kinds compare with each other, since the latency they share may be queueing. */
    void teachProportions(long nowNanos) {
        teach(actual / expected, nowNanos);
    }

    private void teach(double scale, long nowNanos) {
        samples.forEach(sample -> sample.call.kind().usual.learn(sample.nanos / scale, nowNanos));
    }

    void teachConcurrency(Usual usual, long nowNanos) {
        samples.forEach(sample -> usual.learn(sample.call.inFlight(), nowNanos));
    }

    /** How many calls had something to be compared with. The figures on latency need at least one. */
    int count() {
        return compared;
    }

    /** How many calls were counted at their age. */
    int unfinished() {
        return unfinished;
    }

    Moments concurrency() {
        return concurrency;
    }

    double meanNanos() {
        return actual / compared;
    }

    double addedNanos() {
        return (actual - expected) / compared;
    }

    double failedShare() {
        return failures / concurrency.count();
    }

    /**
     * The logarithm of latency over the usual. Latency is divided by the share of calls that succeeded, or a service
     * that times everything out would seem to have room for more.
     */
    double slowdown() {
        return Math.log(actual / expected / succeededShare());
    }

    /**
     * The standard error of {@link #slowdown()}. Calls that wait in one line have much the same latency, though the
     * speed of the line is as uncertain as ever, so the usual variance is a floor.
     */
    double error() {
        double ratio = actual / expected;
        double residual = (actualSquares - 2 * ratio * products + ratio * ratio * expectedSquares) / (actual * actual);
        double share = succeededShare();
        return Math.sqrt(Math.max(residual, expectedError() * expectedError()) + (1 - share) / (share * compared));
    }

    /** The error to expect from this many calls. Unlike {@link #error()}, stopping by it does not favour lucky samples. */
    double expectedError() {
        return Math.sqrt(usualVariance) / expected;
    }

    /** The standard error of the usual latency itself. All measurements against it share that error. */
    double usualError() {
        return Math.sqrt(usualMeanVariance * compared) / expected;
    }

    private double succeededShare() {
        return Math.max(1 - failedShare(), 1 / concurrency.count());
    }
}
