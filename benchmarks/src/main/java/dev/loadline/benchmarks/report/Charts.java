package dev.loadline.benchmarks.report;

import dev.loadline.benchmarks.load.Counts;
import dev.loadline.benchmarks.load.Fate;
import dev.loadline.benchmarks.load.Results;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** The charts of a run's results. */
public final class Charts {
    public static final List<String> COLOURS =
            List.of("#0b5cad", "#5aa9e6", "#e9b44c", "#4f9d69", "#8a5fbf", "#8d99a8");
    private static final String RED = "#c8412b";

    private Charts() {}

    /** A count per second, stacked by endpoint. */
    public static Chart byEndpoint(String title, Results results, double highest, ToLongFunction<Counts> count) {
        Chart chart = Chart.linear(title, results.plan(), highest);
        IntStream.range(0, results.plan().mix().size())
                .forEach(endpoint -> chart.stacked(
                        results.plan().mix().get(endpoint).name(),
                        COLOURS.get(endpoint % COLOURS.size()),
                        overTime(
                                results,
                                tick -> count.applyAsLong(results.endedIn(tick, endpoint))
                                        * 1e3
                                        / Results.TICK.toMillis())));
        return chart;
    }

    public static Chart latency(String title, Results results) {
        return Chart.logarithmic(title, results.plan(), (double)
                        results.plan().clientTimeout().toMillis())
                .line(
                        "p50",
                        COLOURS.get(1),
                        overTime(results, tick -> results.endedIn(tick).millis(Fate.SERVED, 50)))
                .line(
                        "p99",
                        RED,
                        overTime(results, tick -> results.endedIn(tick).millis(Fate.SERVED, 99)));
    }

    public static List<Double> overTime(Results results, IntFunction<Double> value) {
        return IntStream.range(0, results.ticks()).mapToObj(value).toList();
    }
}
