package dev.loadline.benchmarks.bench;

import dev.loadline.benchmarks.load.Counts;
import dev.loadline.benchmarks.load.Fate;
import dev.loadline.benchmarks.sim.Figures;

/** A contender's figures in one situation, next to the reference's: the hand-tuned limit in overload, else no protection. */
record Outcomes(Figures own, Figures reference, boolean generatorLagged) {
    double goodput() {
        return own.goodput() / reference.goodput();
    }

    double p50() {
        return ratio(own.all(), reference.all(), 50);
    }

    double settledP99() {
        return ratio(own.settled(), reference.settled(), 99);
    }

    double p99() {
        return ratio(own.all(), reference.all(), 99);
    }

    double refused() {
        return own.refusedShare();
    }

    double favoured() {
        return own.favoured().share(Fate.SERVED);
    }

    /** NaN if nothing was refused. */
    double refusalMillis() {
        return own.settled().millis(Fate.REFUSED, 50);
    }

    /** Infinite if nothing was served. */
    private static double ratio(Counts own, Counts reference, double percentile) {
        return own.count(Fate.SERVED) == 0
                ? Double.POSITIVE_INFINITY
                : own.millis(Fate.SERVED, percentile) / reference.millis(Fate.SERVED, percentile);
    }
}
