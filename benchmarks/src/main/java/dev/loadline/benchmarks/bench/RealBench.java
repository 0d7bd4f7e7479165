package dev.loadline.benchmarks.bench;

import static java.util.Objects.requireNonNull;

import dev.loadline.benchmarks.load.Fate;
import dev.loadline.benchmarks.load.Generator;
import dev.loadline.benchmarks.load.Plan;
import dev.loadline.benchmarks.load.Results;
import dev.loadline.benchmarks.report.Table;
import dev.loadline.benchmarks.server.ServerProcess;
import dev.loadline.benchmarks.server.Transport;
import dev.loadline.benchmarks.sim.Figures;
import dev.loadline.benchmarks.sim.Situation;
import dev.loadline.benchmarks.sim.Spread;
import dev.loadline.benchmarks.sim.Sweep;
import dev.loadline.benchmarks.sim.Workload;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Rows of the table on real servers. Every run has a server JVM of its own. */
final class RealBench {
    private static final Duration WARM_UP = Duration.ofSeconds(4);
    private static final Duration HALF = Duration.ofMillis(7500);
    private static final List<Target> WITH_CRITICAL =
            Stream.concat(Target.OVERLOAD.stream(), Stream.of(Target.CRITICAL)).toList();

    /** Loads are multiples of capacity. With none before, the start is cold. */
    record Row(String name, Work work, double before, double load, List<Target> targets) {
        boolean isOverload() {
            return load > 1;
        }

        /** Variants run only where they could differ. */
        boolean isWorthRunning(Contender contender) {
            boolean critical = targets.contains(Target.CRITICAL);
            return switch (contender) {
                case HAND_TUNED -> isOverload();
                case LOADLINE_BARE -> critical || work == Work.HUNG_ROUTE || work == Work.SHORT_CPU;
                default -> critical || !contender.isPartitioned();
            };
        }
    }

    record Entrant(Transport transport, Contender contender) {
        String title() {
            return transport == Transport.TOMCAT ? contender.title : contender.title + " on Netty";
        }
    }

    private record Setup(double capacity, int handTunedLimit) {}

    private record Run(Figures figures, boolean generatorLagged) {}

    static final List<Row> ROWS = List.of(
            new Row("pool-0.9x", Work.POOL, 0.9, 0.9, Target.HEALTHY),
            new Row("cold-start-0.7x", Work.WIDE, 0, 0.7, Target.HEALTHY),
            new Row("slower-dependency", Work.SLOWER_DEPENDENCY, 0.7, 0.7, Target.CHANGED),
            new Row("hung-route", Work.HUNG_ROUTE, 0.6, 0.6, List.of(Target.BYSTANDERS)),
            new Row("pool-1.3x", Work.POOL, 0.6, 1.3, Target.OVERLOAD),
            new Row("pool-3x", Work.POOL, 0.6, 3, WITH_CRITICAL),
            new Row("pool-8x", Work.POOL, 0.6, 8, Target.OVERLOAD),
            new Row("contended-3x", Work.CONTENDED, 0.6, 3, Target.OVERLOAD),
            new Row("cpu-5ms-3x", Work.CPU, 0.4, 3, Target.OVERLOAD),
            new Row("cpu-0.3ms-1.3x", Work.SHORT_CPU, 0.4, 1.3, Target.OVERLOAD));

    private final PrintStream progress;

    RealBench(PrintStream progress) {
        this.progress = progress;
    }

    Table table(List<Row> rows, Set<Contender> chosen) throws IOException, InterruptedException {
        List<Entrant> entrants = Stream.concat(
                        Stream.of(Contender.values()).map(contender -> new Entrant(Transport.TOMCAT, contender)),
                        Stream.of(Contender.HAND_TUNED, Contender.LOADLINE)
                                .map(contender -> new Entrant(Transport.NETTY, contender)))
                .filter(entrant -> chosen.contains(entrant.contender()))
                .toList();
        Scoreboard board = new Scoreboard(entrants.stream().map(Entrant::title).toList());
        for (Row row : rows) {
            Map<Transport, Setup> setups = new EnumMap<>(Transport.class);
            Map<Entrant, Run> runs = new HashMap<>();
            List<List<Outcomes>> columns = new ArrayList<>();
            for (Entrant entrant : entrants) {
                if (!row.isWorthRunning(entrant.contender())) {
                    columns.add(List.of());
                    continue;
                }
                Entrant reference = row.isOverload()
                        ? new Entrant(entrant.transport(), Contender.HAND_TUNED)
                        : new Entrant(
                                row.targets().contains(Target.UNSLOWED) ? entrant.transport() : Transport.TOMCAT,
                                Contender.NONE);
                for (Entrant runner : List.of(reference, entrant)) {
                    if (!runs.containsKey(runner)) {
                        if (!setups.containsKey(runner.transport())) {
                            setups.put(runner.transport(), setUp(row, runner.transport()));
                        }
                        runs.put(runner, run(row, runner, requireNonNull(setups.get(runner.transport()))));
                    }
                }
                Run own = requireNonNull(runs.get(entrant));
                columns.add(List.of(new Outcomes(
                        own.figures(), requireNonNull(runs.get(reference)).figures(), own.generatorLagged())));
            }
            board.add(row.name(), row.targets(), columns);
        }
        return board.table();
    }

    private Setup setUp(Row row, Transport transport) throws IOException, InterruptedException {
        double capacity = row.work().isComputation()
                ? measureCapacity(row.work(), transport)
                : row.work().nominalCapacity();
        int limit = row.isOverload() ? handTuned(row, transport, capacity) : 0;
        progress.printf(
                Locale.ROOT,
                "%s on %s: capacity %.0f/s, hand-tuned limit %s%n",
                row.name(),
                transport.title(),
                capacity,
                limit == 0 ? "not needed" : limit);
        return new Setup(capacity, limit);
    }

    /** What the processors can do next to the generator: the goodput of an unprotected server whose clients are patient. */
    private double measureCapacity(Work work, Transport transport) throws IOException, InterruptedException {
        Plan plan = new Plan(
                List.of(new Plan.Endpoint("work", "GET", "/work", 1)),
                List.of(
                        new Plan.Phase("warm-up", WARM_UP.multipliedBy(2), 0.4 * work.nominalCapacity()),
                        new Plan.Phase("full", Duration.ofSeconds(3), work.nominalCapacity())),
                Duration.ofSeconds(20),
                0,
                1);
        return send(plan, work, new Entrant(transport, Contender.NONE), 0).goodput(1);
    }

    /** Waiting work is swept in the simulator, which models it exactly. Computation is swept on the real server. */
    private int handTuned(Row row, Transport transport, double capacity) throws IOException, InterruptedException {
        Work work = row.work();
        if (!work.isComputation()) {
            Situation situation = work == Work.CONTENDED ? Situation.CONTENDED : Situation.POOL;
            Workload workload = new Workload(work.knee, work.millis, Spread.MILD, 1, 1);
            return Sweep.handTuned(
                    work.knee,
                    limit -> situation
                            .run(workload, row.load(), 0, simulation -> simulation.protect(Sweep.fixed(limit)))
                            .goodput());
        }
        Map<Integer, Double> goodputs = new TreeMap<>();
        for (int limit = work.knee; limit <= 16 * work.knee; limit *= 2) {
            Plan plan = plan(row, capacity, List.of(new Plan.Phase("sweep", WARM_UP, row.load() * capacity)));
            goodputs.put(
                    limit,
                    send(plan, work, new Entrant(transport, Contender.HAND_TUNED), limit)
                            .goodput(1));
        }
        double enough = 0.99 * Collections.max(goodputs.values());
        return goodputs.entrySet().stream()
                .filter(run -> run.getValue() >= enough)
                .findFirst()
                .orElseThrow()
                .getKey();
    }

    private Run run(Row row, Entrant entrant, Setup setup) throws IOException, InterruptedException {
        double capacity = setup.capacity();
        Plan.Phase half = new Plan.Phase("load", HALF, row.load() * capacity);
        Results results = send(plan(row, capacity, List.of(half, half)), row.work(), entrant, setup.handTunedLimit());
        Figures figures = new Figures(
                (results.goodput(1) + results.goodput(2)) / 2,
                results.sentIn(1).plus(results.sentIn(2)),
                results.sentIn(2),
                results.sentIn(1, 0).plus(results.sentIn(2, 0)));
        progress.printf(
                Locale.ROOT,
                "  %-24s goodput %5.0f/s  refused %7s  p50 %8s  p99 %8s, settled %8s%s%n",
                entrant.title(),
                figures.goodput(),
                Table.percent(figures.refusedShare()),
                Table.millis(figures.all().millis(Fate.SERVED, 50)),
                Table.millis(figures.all().millis(Fate.SERVED, 99)),
                Table.millis(figures.settled().millis(Fate.SERVED, 99)),
                results.generatorTrouble().map(trouble -> "  (" + trouble + ")").orElse(""));
        return new Run(figures, results.generatorTrouble().isPresent());
    }

    /** The first endpoint is the one that should be served whatever happens. */
    private static Plan plan(Row row, double capacity, List<Plan.Phase> measured) {
        List<Plan.Endpoint> mix = row.targets().contains(Target.CRITICAL)
                ? List.of(
                        new Plan.Endpoint("critical", "GET", "/critical", 1),
                        new Plan.Endpoint("work", "GET", "/work", 9))
                : List.of(
                        new Plan.Endpoint("work", "GET", "/work", 4),
                        new Plan.Endpoint("other", "GET", "/other", row.work() == Work.HUNG_ROUTE ? 1 : 0));
        // Even a cold start gets a few requests first, or it would measure class loading.
        Plan.Phase before = row.before() == 0
                ? new Plan.Phase("classes", Duration.ofSeconds(1), 5)
                : new Plan.Phase("before", WARM_UP, row.before() * capacity);
        return new Plan(mix, Stream.concat(Stream.of(before), measured.stream()).toList(), Duration.ofSeconds(1), 0, 1);
    }

    private static Results send(Plan plan, Work work, Entrant entrant, int limit)
            throws IOException, InterruptedException {
        try (ServerProcess server = new ServerProcess(
                Work.class,
                entrant.transport().name(),
                work.name(),
                entrant.contender().name(),
                Integer.toString(limit))) {
            return Generator.run(plan, server.warmedUp(plan.mix()), new Generator.Progress() {
                @Override
                public void onTick(Results results, int tick) {
                    if (tick + 1 == results.firstTick(1)) {
                        server.change();
                    }
                }
            });
        }
    }
}
