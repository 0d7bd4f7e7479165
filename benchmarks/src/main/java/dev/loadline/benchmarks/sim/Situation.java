package dev.loadline.benchmarks.sim;

import dev.loadline.benchmarks.load.Counts;
import dev.loadline.core.Outcome;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjDoubleConsumer;
import java.util.stream.IntStream;

/** What happens to a workload. Each situation sets the scene, and ends at the moment from which figures count. */
public enum Situation {
    STEADY((scene, load) -> scene.warmUp(scene.pool(), load).load(load)),

    /** A fifth of the calls take 200 times as long as the rest, on the same route. */
    MIXED((scene, load) -> {
        Pool pool = scene.pool();
        Workload workload = scene.workload;
        double fastMillis = workload.millis() / (0.8 + 0.2 * 200);
        scene.stream("mixed", pool, fastMillis).rate(0.8 * load * workload.capacity());
        scene.stream("mixed", pool, 200 * fastMillis).rate(0.2 * load * workload.capacity());
        scene.simulation.run(workload.seconds());
    }),

    COLD_START((scene, load) -> scene.traffic(scene.pool()).load(load)),

    /** As many requests again as the service can do arrive on the same route, and are turned down at once. */
    CLIENT_ERRORS((scene, load) -> {
        scene.warmUp(scene.pool(), load);
        scene.stream("route0", Service.unlimited(scene.time()), 0.05)
                .outcome(Outcome.IGNORED)
                .rate(scene.workload.capacity());
    }),

    SURGE((scene, load) -> scene.warmUp(scene.pool(), load / 10).load(load)),

    SLOWER_DEPENDENCY(
            (scene, load) -> scene.warmUp(Service.unlimited(scene.time()), load).slowDown(5)),

    PAUSE((scene, load) -> {
        Pool pool = scene.pool();
        scene.warmUp(pool, load);
        pool.pause(Duration.ofMillis(200));
    }),

    POOL((scene, load) -> scene.warmUp(scene.pool(), scene.calm()).load(load)),

    CONTENDED((scene, load) -> scene.warmUp(Shared.contended(scene.workload.knee(), scene.time()), scene.calm())
            .load(load)),

    CPU((scene, load) -> scene.warmUp(Shared.cpu(scene.workload.knee(), scene.time()), scene.calm())
            .load(load)),

    /** Throughput rises ever more slowly to a peak, and then falls. */
    ROUNDED((scene, load) -> scene.warmUp(Shared.rounded(2 * scene.workload.knee(), scene.time()), scene.calm())
            .load(load)),

    /** The workload's numbers are those after the change. */
    SLOWER_POOL((scene, load) -> {
        Traffic traffic = scene.traffic(scene.pool());
        traffic.slowDown(0.25);
        traffic.load(Math.min(load, 4 * scene.calm()));
        scene.simulation.run(scene.workload.seconds() / 2);
        traffic.slowDown(1);
        traffic.load(load);
    }),

    /** On a container's threads, a further route with a dependency of its own gets a quarter as many requests. It hangs. */
    HUNG_ROUTE((scene, load) -> {
        Workload workload = scene.workload;
        scene.simulation.threads(Math.max(200, 4 * workload.knee()));
        Simulation.Stream sick = scene.stream("sick", Service.unlimited(scene.time()), workload.millis())
                .rate(load * workload.capacity() / 4);
        scene.favour(scene.warmUp(scene.pool(), load)::all);
        sick.millis(1e9);
    }),

    /** Five tenants send equal shares, and then one of them ten times as much. */
    GREEDY_TENANT((scene, load) -> {
        Pool pool = scene.pool();
        Workload workload = scene.workload;
        double share = load * workload.capacity() / 5;
        List<Simulation.Stream> tenants = IntStream.range(0, 5)
                .mapToObj(tenant -> scene.simulation.stream(
                                RequestContext.of(Priority.NORMAL).withTenant("tenant" + tenant),
                                pool,
                                workload.millis(),
                                workload.spread())
                        .rate(share))
                .toList();
        scene.simulation.run(workload.seconds());
        tenants.get(0).rate(10 * share);
        scene.favour(
                () -> tenants.stream().skip(1).map(Simulation.Stream::counts).toList());
    }),

    /** The pool freezes for 3 s while clients try three times. What counts is the second that begins 1 s after its end. */
    STALL((scene, load) -> {
        Pool pool = scene.pool();
        scene.warmUp(pool, load).tries(3);
        pool.pause(Duration.ofSeconds(3));
        scene.simulation.run(4);
        Counts afterwards = scene.simulation.run(1);
        scene.favour(() -> List.of(afterwards));
    });

    @SuppressWarnings("ImmutableEnumChecker") // It holds no state.
    private final ObjDoubleConsumer<Scene> setting;

    Situation(ObjDoubleConsumer<Scene> setting) {
        this.setting = setting;
    }

    /**
     * Plays the situation through.
     *
     * @param load the multiple of capacity
     * @param protect puts a contender in front of the simulation
     */
    public Figures run(Workload workload, double load, double criticalShare, Consumer<Simulation> protect) {
        Scene scene = new Scene(workload, criticalShare);
        protect.accept(scene.simulation);
        setting.accept(scene, load);
        return scene.measure();
    }
}
