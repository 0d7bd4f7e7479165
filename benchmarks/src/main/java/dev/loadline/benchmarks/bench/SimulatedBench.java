package dev.loadline.benchmarks.bench;

import dev.loadline.benchmarks.load.Counts;
import dev.loadline.benchmarks.report.Table;
import dev.loadline.benchmarks.sim.Figures;
import dev.loadline.benchmarks.sim.Situation;
import dev.loadline.benchmarks.sim.Sweep;
import dev.loadline.benchmarks.sim.Workload;
import dev.loadline.shedding.Gate;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The whole table in the simulator. Each row is played on several drawn services. */
final class SimulatedBench {
    /** The limit's constants were chosen on seeds below this one. */
    static final long FIRST_HELD_OUT_SEED = 1000;

    record Row(Situation situation, double load, List<Target> targets) {
        String name() {
            return situation.name().toLowerCase(Locale.ROOT).replace('_', '-') + "-" + load + "x";
        }

        boolean isOverload() {
            return targets.contains(Target.GOODPUT);
        }
    }

    private SimulatedBench() {}

    static List<Row> rows() {
        List<Row> rows = new ArrayList<>(List.of(
                new Row(Situation.STEADY, 0.7, Target.HEALTHY),
                new Row(Situation.STEADY, 0.9, Target.HEALTHY),
                new Row(Situation.MIXED, 0.5, Target.HEALTHY),
                new Row(Situation.COLD_START, 0.7, Target.HEALTHY),
                new Row(Situation.CLIENT_ERRORS, 0.7, Target.HEALTHY),
                new Row(Situation.SURGE, 0.7, Target.CHANGED),
                new Row(Situation.SLOWER_DEPENDENCY, 0.7, Target.CHANGED),
                new Row(Situation.PAUSE, 0.5, Target.CHANGED),
                new Row(Situation.HUNG_ROUTE, 0.5, List.of(Target.BYSTANDERS)),
                new Row(Situation.GREEDY_TENANT, 0.7, List.of(Target.BYSTANDERS)),
                new Row(Situation.STALL, 0.5, List.of(Target.RECOVERED))));
        for (Situation situation : List.of(
                Situation.POOL, Situation.CONTENDED, Situation.CPU, Situation.COLD_START, Situation.SLOWER_POOL)) {
            List<Target> targets = Stream.concat(Target.OVERLOAD.stream(), Stream.of(Target.CRITICAL))
                    .filter(target -> target != Target.ONSET_P99 || situation != Situation.COLD_START)
                    .toList();
            DoubleStream.of(1.3, 3, 8).forEach(load -> rows.add(new Row(situation, load, targets)));
        }
        rows.add(new Row(Situation.ROUNDED, 3, Target.OVERLOAD));
        return rows;
    }

    /** The critical share comes from a second run, in which a tenth of the requests are critical. */
    static Map<Contender, Outcomes> play(Row row, Workload workload, List<Contender> contenders) {
        int handTuned = !row.isOverload()
                ? 0
                : Sweep.handTuned(
                        workload.knee(),
                        limit -> run(row, workload, Contender.HAND_TUNED, limit, 0)
                                .goodput());
        Figures reference = run(row, workload, row.isOverload() ? Contender.HAND_TUNED : Contender.NONE, handTuned, 0);
        Map<Contender, Outcomes> outcomes = new EnumMap<>(Contender.class);
        for (Contender contender : contenders) {
            Figures figures = run(row, workload, contender, handTuned, 0);
            Counts favoured = (row.isOverload() ? run(row, workload, contender, handTuned, 0.1) : figures).favoured();
            outcomes.put(
                    contender,
                    new Outcomes(
                            new Figures(figures.goodput(), figures.all(), figures.settled(), favoured),
                            reference,
                            false));
        }
        return outcomes;
    }

    private static Figures run(Row row, Workload workload, Contender contender, int limit, double criticalShare) {
        return row.situation().run(workload, row.load(), criticalShare, simulation -> {
            if (contender == Contender.LOADLINE) {
                simulation.protect(Gate.builder());
            } else {
                simulation.protect(contender.protection(limit, simulation.time()));
            }
        });
    }

    /** Each cell is the median over the services, and on how many of them the target was met. */
    static Table table(List<Row> rows, long firstSeed, int services, PrintStream progress) {
        List<Contender> contenders = Stream.of(Contender.values())
                .filter(it -> !Set.of(Contender.SENTINEL, Contender.HAND_TUNED, Contender.LOADLINE_BARE)
                        .contains(it))
                .toList();
        Scoreboard board = new Scoreboard(
                contenders.stream().map(contender -> contender.title).toList());
        for (Row row : rows) {
            progress.println("simulating " + row.name());
            List<Map<Contender, Outcomes>> plays = LongStream.range(firstSeed, firstSeed + services)
                    .parallel()
                    .mapToObj(seed -> play(row, Workload.draw(seed, row.load()), contenders))
                    .toList();
            board.add(
                    row.name(),
                    row.targets(),
                    contenders.stream()
                            .map(contender -> plays.stream()
                                    .map(play -> play.get(contender))
                                    .toList())
                            .toList());
        }
        return board.table();
    }
}
