package dev.loadline.benchmarks.bench;

import dev.loadline.benchmarks.report.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Figures by row, target and contender. */
final class Scoreboard {
    private final List<List<String>> rows = new ArrayList<>();
    private final double[] worstLosses;

    Scoreboard(List<String> columns) {
        rows.add(Stream.concat(Stream.of("Situation", "Target"), columns.stream())
                .toList());
        worstLosses = new double[columns.size()];
    }

    /** For each column, its outcomes on each service; none if it did not take part. */
    void add(String name, List<Target> targets, List<List<Outcomes>> columns) {
        for (Target target : targets) {
            rows.add(Stream.concat(
                            Stream.of(target == targets.get(0) ? name : "", target.title),
                            columns.stream().map(column -> cell(target, column)))
                    .toList());
        }
        for (int i = 0; i < columns.size(); i++) {
            // A contender that sat a row out has no worst row.
            double loss = columns.get(i).isEmpty() ? Double.NaN : 1 - median(columns.get(i), Outcomes::goodput);
            worstLosses[i] = Math.max(worstLosses[i], loss);
        }
    }

    private static String cell(Target target, List<Outcomes> all) {
        List<Outcomes> outcomes =
                all.stream().filter(one -> !Double.isNaN(target.figure(one))).toList();
        if (outcomes.isEmpty()) {
            return "";
        }
        long met = outcomes.stream().filter(target::isMet).count();
        return target.format(median(outcomes, target::figure))
                + (outcomes.size() > 1 ? " (" + met + ")" : met == 0 ? " !" : "")
                + (outcomes.get(0).generatorLagged() ? " ~" : "");
    }

    private static double median(List<Outcomes> outcomes, ToDoubleFunction<Outcomes> figure) {
        double[] sorted = outcomes.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    Table table() {
        List<String> worst = Stream.concat(
                        Stream.of("worst row", "goodput lost"),
                        Arrays.stream(worstLosses).mapToObj(loss -> Double.isNaN(loss) ? "" : Table.percent(loss)))
                .toList();
        return new Table(Stream.concat(rows.stream(), Stream.of(worst)).toList());
    }
}
