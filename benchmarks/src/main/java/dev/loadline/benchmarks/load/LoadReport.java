package dev.loadline.benchmarks.load;

import static java.util.Objects.requireNonNullElse;

import com.google.gson.GsonBuilder;
import dev.loadline.benchmarks.report.Charts;
import dev.loadline.benchmarks.report.Html;
import dev.loadline.benchmarks.report.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.HdrHistogram.HistogramLogWriter;
import org.jspecify.annotations.Nullable;

/** A load run's figures, in each of their forms. */
record LoadReport(String url, Results results, KneeFinder.@Nullable Findings findings) {
    private record Row(
            String name,
            long sent,
            long served,
            long refused,
            long timedOut,
            long failed,
            long unsent,
            @Nullable Double goodputPerSecond,
            @Nullable Double p50Millis,
            @Nullable Double p99Millis) {
        Row(String name, Counts counts, @Nullable Double goodput) {
            this(
                    name,
                    counts.total(),
                    counts.count(Fate.SERVED),
                    counts.refused(),
                    counts.count(Fate.TIMED_OUT),
                    counts.count(Fate.FAILED),
                    counts.count(Fate.UNSENT),
                    goodput,
                    percentile(counts, 50),
                    percentile(counts, 99));
        }

        private static @Nullable Double percentile(Counts counts, double percentile) {
            return counts.count(Fate.SERVED) == 0 ? null : counts.millis(Fate.SERVED, percentile);
        }

        List<String> cells() {
            return List.of(
                    name,
                    "" + sent,
                    "" + served,
                    "" + refused,
                    "" + timedOut,
                    "" + (failed + unsent),
                    goodputPerSecond == null ? "" : String.format(Locale.ROOT, "%.0f/s", goodputPerSecond),
                    Table.millis(requireNonNullElse(p50Millis, Double.NaN)),
                    Table.millis(requireNonNullElse(p99Millis, Double.NaN)));
        }
    }

    private record Document(
            String url,
            Row total,
            List<Row> phases,
            List<Row> requests,
            List<List<Row>> requestsByPhase,
            KneeFinder.@Nullable Findings findKnee,
            Map<String, Long> failures,
            @Nullable String generatorTrouble) {}

    private Document document() {
        Plan plan = results.plan();
        int phases = plan.phases().size();
        return new Document(
                url,
                new Row("total", results.all(), null),
                IntStream.range(0, phases)
                        .mapToObj(phase ->
                                new Row(plan.phases().get(phase).name(), results.sentIn(phase), results.goodput(phase)))
                        .toList(),
                IntStream.range(0, plan.mix().size())
                        .mapToObj(endpoint -> new Row(
                                plan.mix().get(endpoint).name(),
                                Counts.sum(IntStream.range(0, phases)
                                        .mapToObj(phase -> results.sentIn(phase, endpoint))
                                        .toList()),
                                null))
                        .toList(),
                IntStream.range(0, phases)
                        .mapToObj(phase -> IntStream.range(0, plan.mix().size())
                                .mapToObj(endpoint ->
                                        new Row(plan.mix().get(endpoint).name(), results.sentIn(phase, endpoint), null))
                                .toList())
                        .toList(),
                findings,
                results.failures(),
                results.generatorTrouble().orElse(null));
    }

    private Table table() {
        Document document = document();
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("", "sent", "served", "refused", "timed out", "failed", "goodput", "p50", "p99"));
        document.phases().forEach(row -> rows.add(row.cells()));
        if (document.requests().size() > 1) {
            document.requests().forEach(row -> rows.add(row.cells()));
        }
        rows.add(document.total().cells());
        return new Table(rows);
    }

    private List<String> conclusions() {
        List<String> lines = new ArrayList<>();
        if (findings != null) {
            lines.add(String.format(
                    Locale.ROOT,
                    "Capacity: %s%.0f requests a second.",
                    findings.broke() ? "" : "at least ",
                    findings.capacity()));
            lines.add(
                    findings.failedFirst() == null
                            ? "Knee: not reached. Raise --peak to go on."
                            : findings.knee() == 0
                                    ? "Knee: below the first rate. First to fail: " + findings.failedFirst()
                                            + ". Lower --rate."
                                    : String.format(
                                            Locale.ROOT,
                                            "Knee: %.0f requests a second. First to fail beyond it: %s.",
                                            findings.knee(),
                                            findings.failedFirst()));
            if (findings.broke()) {
                lines.add(
                        findings.recoveredAfterSeconds() == null
                                ? "Recovery: none in 30 s at half the knee."
                                : "Recovery: by itself, within " + (findings.recoveredAfterSeconds() + 1)
                                        + " s of the drop.");
            }
        }
        results.generatorTrouble()
                .ifPresent(trouble -> lines.add("The generator itself was a bottleneck: " + trouble + "."));
        return lines;
    }

    String toText() {
        return table().toText()
                + conclusions().stream().map(line -> line + "\n").collect(Collectors.joining());
    }

    String toJson() {
        return new GsonBuilder().setPrettyPrinting().serializeNulls().create().toJson(document()) + "\n";
    }

    String toHtml() {
        double highest = results.plan().phases().stream()
                .mapToDouble(Plan.Phase::perSecond)
                .max()
                .orElseThrow();
        return Html.page(
                "Load on " + url,
                conclusions().stream()
                                .map(line -> "<p>" + Html.escape(line) + "</p>")
                                .collect(Collectors.joining())
                        + Html.section(
                                "Over time",
                                List.of(
                                        Charts.byEndpoint(
                                                "Served in time, per second",
                                                results,
                                                1.2 * highest,
                                                counts -> counts.count(Fate.SERVED)),
                                        Charts.latency("Latency of served requests, in milliseconds", results),
                                        Charts.byEndpoint(
                                                "Refused, per second", results, 1.2 * highest, Counts::refused),
                                        Charts.byEndpoint(
                                                "Timed out or failed, per second",
                                                results,
                                                1.2 * highest,
                                                counts -> counts.count(Fate.TIMED_OUT) + counts.count(Fate.FAILED))))
                        + "<h2>Figures</h2>" + table().toHtml());
    }

    void writeHistograms(Path file) throws IOException {
        HistogramLogWriter log = new HistogramLogWriter(file.toFile());
        try {
            log.outputLogFormatVersion();
            log.outputLegend();
            double seconds = Results.TICK.toMillis() / 1e3;
            for (int tick = 0; tick < results.ticks(); tick++) {
                log.outputIntervalHistogram(
                        tick * seconds,
                        (tick + 1) * seconds,
                        results.endedIn(tick).micros(Fate.SERVED),
                        1000);
            }
        } finally {
            log.close();
        }
    }
}
