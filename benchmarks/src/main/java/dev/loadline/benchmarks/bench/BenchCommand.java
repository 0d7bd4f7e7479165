package dev.loadline.benchmarks.bench;

import static java.util.Objects.requireNonNull;

import dev.loadline.benchmarks.clients.CallCost;
import dev.loadline.benchmarks.clients.ClientBench;
import dev.loadline.benchmarks.report.Table;
import dev.loadline.benchmarks.soak.Soak;
import dev.loadline.core.internal.Checks;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "bench",
        description = "Compares Loadline with its peers and with a hand-tuned limit. Prints Markdown tables.")
public final class BenchCommand implements Callable<Integer> {
    private enum Part {
        SIM,
        REAL,
        CLIENTS,
        COST,
        SCALE,
        SOAK
    }

    @Parameters(
            paramLabel = "PART",
            description =
                    "sim, real, clients (the way out), cost (JMH, and a trivial handler at full speed), scale (JMH, on small and large inputs) or soak. Default: all but soak.")
    List<Part> parts = new ArrayList<>();

    @Option(names = "--row", paramLabel = "NAME", description = "Only this row. Repeatable.")
    List<String> rows = new ArrayList<>();

    @Option(
            names = "--contender",
            paramLabel = "NAME",
            description = "On real servers, only this one: ${COMPLETION-CANDIDATES}. Repeatable.")
    List<Contender> contenders = new ArrayList<>();

    @Option(
            names = "--services",
            paramLabel = "N",
            description = "How many services the simulator draws for each row. Default: 20.")
    private int services = 20;

    @Option(names = "--seed", paramLabel = "N", description = "The seed of the first of them. Default: 1000.")
    private long seed = SimulatedBench.FIRST_HELD_OUT_SEED;

    @Option(names = "--minutes", paramLabel = "N", description = "How long the soak lasts. Default: 15.")
    private int minutes = 15;

    @Override
    public Integer call() throws Exception {
        // Thousands of simulated gates would each report their refusals.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "error");
        List<SimulatedBench.Row> simulated = runs(Part.SIM) ? SimulatedBench.rows() : List.of();
        List<RealBench.Row> real = runs(Part.REAL) ? RealBench.ROWS : List.of();
        List<String> clients = runs(Part.CLIENTS) ? ClientBench.names() : List.of();
        List<String> names = Stream.of(
                        simulated.stream().map(SimulatedBench.Row::name),
                        real.stream().map(RealBench.Row::name),
                        clients.stream())
                .flatMap(Function.identity())
                .distinct()
                .toList();
        if (!names.containsAll(rows) || services < 1) {
            throw new IllegalArgumentException(
                    "--services must be at least 1, and --row one of " + String.join(", ", names));
        }
        simulated = simulated.stream()
                .filter(row -> rows.isEmpty() || rows.contains(row.name()))
                .toList();
        real = real.stream()
                .filter(row -> rows.isEmpty() || rows.contains(row.name()))
                .toList();
        if (!simulated.isEmpty()) {
            System.out.println(
                    SimulatedBench.table(simulated, seed, services, System.err).toMarkdown());
        }
        if (!real.isEmpty()) {
            Set<Contender> chosen = contenders.isEmpty() ? EnumSet.allOf(Contender.class) : EnumSet.copyOf(contenders);
            System.out.println(new RealBench(System.err).table(real, chosen).toMarkdown());
        }
        clients = clients.stream()
                .filter(name -> rows.isEmpty() || rows.contains(name))
                .toList();
        if (!clients.isEmpty()) {
            System.out.println(ClientBench.table(clients, System.err).toMarkdown());
        }
        if (runs(Part.COST) && rows.isEmpty()) {
            System.out.println(
                    cost("Admit and release", AdmissionCost.class, 1, 2).toMarkdown());
            System.out.println(cost("A successful call", CallCost.class, 1, 2).toMarkdown());
            System.out.println(FullSpeed.table().toMarkdown());
        }
        if (runs(Part.SCALE) && rows.isEmpty()) {
            System.out.println(cost("At scale", ScaleCost.class, 1, 64).toMarkdown());
        }
        return !parts.contains(Part.SOAK) || Soak.run(Checks.atLeast("--minutes", 1, minutes)) ? 0 : 1;
    }

    private boolean runs(Part part) {
        return parts.isEmpty() || parts.contains(part);
    }

    private static Table cost(String title, Class<?> benchmarks, int... threadCounts) throws RunnerException {
        List<List<String>> table = new ArrayList<>(List.of(List.of(title, "Threads", "Time", "Allocated")));
        for (int threads : threadCounts) {
            for (RunResult run : new Runner(new OptionsBuilder()
                            .include(benchmarks.getName())
                            .threads(threads)
                            .addProfiler("gc")
                            .shouldFailOnError(true)
                            .verbosity(VerboseMode.SILENT)
                            .build())
                    .run()) {
                table.add(List.of(
                        run.getPrimaryResult().getLabel()
                                + run.getParams().getParamsKeys().stream()
                                        .map(key -> ", " + run.getParams().getParam(key) + " " + key)
                                        .collect(Collectors.joining()),
                        Integer.toString(threads),
                        time(run),
                        Math.round(requireNonNull(run.getSecondaryResults().get("gc.alloc.rate.norm"))
                                        .getScore()) + " B"));
            }
        }
        return new Table(table);
    }

    /** From a throughput, it is the time between two operations of any thread. That stays comparable with more threads than cores. */
    private static String time(RunResult run) {
        double score = run.getPrimaryResult().getScore();
        double nanos = run.getParams().getMode() == Mode.Throughput ? 1 / score : score;
        return String.format(
                Locale.ROOT,
                "%.0f +/- %.0f ns",
                nanos,
                nanos * run.getPrimaryResult().getScoreError() / score);
    }
}
