package dev.loadline.benchmarks.sim;

import dev.loadline.benchmarks.load.Counts;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import java.util.ArrayList;
import java.util.List;

/** A workload's streams: one for each route, and a second if part of its requests are critical. */
final class Traffic {
    private record Part(Simulation.Stream stream, int route, double share, boolean critical) {}

    private final Workload workload;
    private final List<Part> parts = new ArrayList<>();

    Traffic(Simulation simulation, Workload workload, Service service, double criticalShare) {
        this.workload = workload;
        for (int route = 0; route < workload.routes(); route++) {
            for (Priority priority : List.of(Priority.NORMAL, Priority.CRITICAL)) {
                boolean critical = priority == Priority.CRITICAL;
                RequestContext request = RequestContext.of(priority).withRoute("route" + route);
                parts.add(new Part(
                        simulation.stream(request, service, workload.millis(route), workload.spread()),
                        route,
                        (critical ? criticalShare : 1 - criticalShare) / workload.routes(),
                        critical));
            }
        }
    }

    /** As a multiple of the workload's capacity. */
    void load(double load) {
        parts.forEach(part -> part.stream.rate(load * workload.capacity() * part.share));
    }

    void slowDown(double factor) {
        parts.forEach(part -> part.stream.millis(factor * workload.millis(part.route)));
    }

    void tries(int tries) {
        parts.forEach(part -> part.stream.tries(tries));
    }

    /** The critical streams' parts of the latest run. Late answers are still added to them. */
    List<Counts> critical() {
        return parts.stream()
                .filter(Part::critical)
                .map(part -> part.stream.counts())
                .toList();
    }

    List<Counts> all() {
        return parts.stream().map(part -> part.stream.counts()).toList();
    }
}
