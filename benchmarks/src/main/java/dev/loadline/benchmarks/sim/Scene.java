package dev.loadline.benchmarks.sim;

import dev.loadline.benchmarks.load.Counts;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.testkit.VirtualTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** The parts from which a {@link Situation} is put together. */
final class Scene {
    final Simulation simulation;
    final Workload workload;
    private final double criticalShare;
    private final double timeoutSeconds;
    private Supplier<List<Counts>> favoured = List::of;

    Scene(Workload workload, double criticalShare) {
        this.simulation = new Simulation(workload.seed());
        this.workload = workload;
        this.criticalShare = criticalShare;
        this.timeoutSeconds = Math.max(1, workload.millis() / 5);
        simulation.clientTimeout(Duration.ofMillis((long) (1000 * timeoutSeconds)));
    }

    VirtualTime time() {
        return simulation.time();
    }

    Pool pool() {
        return new Pool(workload.knee(), time());
    }

    /** The load before an overload: from 30% to 70% of capacity. */
    double calm() {
        return new SplittableRandom(~workload.seed()).nextDouble(0.3, 0.7);
    }

    Traffic traffic(Service service) {
        Traffic traffic = new Traffic(simulation, workload, service, criticalShare);
        favoured = traffic::critical;
        return traffic;
    }

    /** Names the requests that should be served whatever happens, as of the latest run. */
    void favour(Supplier<List<Counts>> counts) {
        favoured = counts;
    }

    Traffic warmUp(Service service, double load) {
        Traffic traffic = traffic(service);
        traffic.load(load);
        simulation.run(workload.seconds());
        return traffic;
    }

    Simulation.Stream stream(String route, Service service, double millis) {
        return simulation.stream(
                RequestContext.of(Priority.NORMAL).withRoute(route), service, millis, workload.spread());
    }

    /** The traffic goes on until every request that counts has met its fate. */
    Figures measure() {
        long servedBefore = simulation.served();
        Counts onset = simulation.run(workload.seconds() / 2);
        List<Counts> favouredParts = new ArrayList<>(favoured.get());
        Counts settled = simulation.run(workload.seconds() / 2);
        favouredParts.addAll(favoured.get());
        double goodput = (simulation.served() - servedBefore) / workload.seconds();
        simulation.run(timeoutSeconds);
        return new Figures(
                goodput,
                onset.plus(settled),
                settled,
                Counts.sum(favouredParts.stream().distinct().toList()));
    }
}
