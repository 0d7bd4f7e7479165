package dev.loadline.benchmarks.sim;

import dev.loadline.benchmarks.load.Counts;

/**
 * What one contender achieved in one situation.
 *
 * @param goodput answers in time per second, counted when they came
 * @param all the requests sent from the onset on
 * @param settled those sent in the second half
 * @param favoured those that should be served whatever happens: the critical ones, or the bystanders
 */
public record Figures(double goodput, Counts all, Counts settled, Counts favoured) {
    public double refusedShare() {
        return (double) all.refused() / all.total();
    }
}
