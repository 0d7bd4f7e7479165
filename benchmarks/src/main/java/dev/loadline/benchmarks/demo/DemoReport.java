package dev.loadline.benchmarks.demo;

import dev.loadline.benchmarks.load.Counts;
import dev.loadline.benchmarks.load.Fate;
import dev.loadline.benchmarks.load.Plan;
import dev.loadline.benchmarks.load.Results;
import dev.loadline.benchmarks.report.Chart;
import dev.loadline.benchmarks.report.Charts;
import dev.loadline.benchmarks.report.Html;
import dev.loadline.benchmarks.report.Table;
import dev.loadline.benchmarks.server.ServerProcess;
import dev.loadline.benchmarks.server.Transport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The two runs, side by side. The plan's phases are calm, overload and calm again. */
record DemoReport(Transport transport, ShopRun without, ShopRun with) {
    private static final int CALM = 0;
    private static final int OVERLOAD = 1;
    private static final int RECOVERY = 2;
    private static final String DARK = "#1c2430";

    static String setting(Transport transport, Plan plan) {
        return String.format(
                Locale.ROOT,
                "A shop on %s has %d database connections, and a request holds one for %d ms: it can serve %.0f a second.%n"
                        + "It gets %.0f a second, then %.0f, then %.0f again. Clients give up after %d s.",
                transport.title(),
                Shop.CONNECTIONS,
                Shop.MEAN_QUERY_MILLIS,
                Shop.CAPACITY,
                plan.phases().get(CALM).perSecond(),
                plan.phases().get(OVERLOAD).perSecond(),
                plan.phases().get(RECOVERY).perSecond(),
                plan.clientTimeout().toSeconds());
    }

    Table table() {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("", without.title(), with.title()));
        addCalm(rows, "Calm", CALM);
        rows.add(List.of("At three times capacity"));
        rows.add(row("goodput, of capacity", results -> Table.percent(results.goodput(OVERLOAD) / Shop.CAPACITY)));
        IntStream.range(0, Shop.MIX.size())
                .forEach(endpoint -> rows.add(row(
                        Shop.MIX.get(endpoint).name() + " served",
                        results ->
                                Table.percent(results.sentIn(OVERLOAD, endpoint).share(Fate.SERVED)))));
        rows.add(row("checkouts served, p50 / p99", results -> latency(results.sentIn(OVERLOAD, 0), Fate.SERVED)));
        rows.add(row("all served, p50 / p99", results -> latency(results.sentIn(OVERLOAD), Fate.SERVED)));
        rows.add(
                row("refused", results -> Long.toString(results.sentIn(OVERLOAD).refused())));
        rows.add(row(
                "refused without Retry-After",
                results -> Long.toString(results.sentIn(OVERLOAD).count(Fate.REFUSED_WITHOUT_RETRY_AFTER))));
        rows.add(row("time to a refusal, p50 / p99", results -> latency(results.sentIn(OVERLOAD), Fate.REFUSED)));
        rows.add(row(
                "timed out or failed",
                results -> Long.toString(results.sentIn(OVERLOAD).count(Fate.TIMED_OUT)
                        + results.sentIn(OVERLOAD).count(Fate.FAILED))));
        addCalm(rows, "Calm again", RECOVERY);
        return new Table(rows);
    }

    private void addCalm(List<List<String>> rows, String heading, int phase) {
        rows.add(List.of(heading));
        rows.add(row("served", results -> Table.percent(results.sentIn(phase).share(Fate.SERVED))));
        rows.add(row("refused", results -> Long.toString(results.sentIn(phase).refused())));
        rows.add(row("latency, p50 / p99", results -> latency(results.sentIn(phase), Fate.SERVED)));
    }

    private List<String> row(String label, Function<Results, String> figure) {
        return List.of("  " + label, figure.apply(without.results()), figure.apply(with.results()));
    }

    String toHtml() {
        Plan plan = with.results().plan();
        return Html.page(
                "Loadline demo on " + transport.title(),
                "<p>" + Html.escape(setting(transport, plan)) + " Loadline is told nothing but this:</p><pre>"
                        + Html.escape(Shop.SETTINGS) + "</pre>"
                        + Html.section(
                                "Goodput by priority: requests served in time, per second",
                                List.of(goodput(without), goodput(with)))
                        + Html.section(
                                "Latency of served requests, in milliseconds (a gap: none was served)",
                                List.of(latency(without), latency(with)))
                        + Html.section("What Loadline did", List.of(limit(plan), refusals(plan)))
                        + "<h2>Figures</h2>" + table().toHtml()
                        + "<p>Arrivals are Poisson, with seed " + plan.seed()
                        + ", and the same in both runs. Latency counts from when a request was due to be sent.</p>");
    }

    private static Chart goodput(ShopRun run) {
        return Charts.byEndpoint(run.title(), run.results(), 1.2 * Shop.CAPACITY, counts -> counts.count(Fate.SERVED))
                .line("capacity", DARK, Collections.nCopies(run.results().ticks(), Shop.CAPACITY));
    }

    private Chart refusals(Plan plan) {
        return Charts.byEndpoint(
                "Refusals per second",
                with.results(),
                plan.phases().get(OVERLOAD).perSecond(),
                Counts::refused);
    }

    private static Chart latency(ShopRun run) {
        Results results = run.results();
        return Charts.latency(run.title(), results)
                .line(
                        "checkout p99",
                        Charts.COLOURS.get(0),
                        Charts.overTime(
                                results, tick -> results.endedIn(tick, 0).millis(Fate.SERVED, 99)));
    }

    private Chart limit(Plan plan) {
        List<ServerProcess.State> states = with.states();
        int highest = states.stream()
                .mapToInt(state -> Math.max(state.inFlight(), state.waiting()))
                .max()
                .orElse(1);
        return Chart.logarithmic("The limit (a gap: none is needed)", plan, highest)
                .line(
                        "waiting",
                        Charts.COLOURS.get(2),
                        states.stream().map(state -> (double) state.waiting()).toList())
                .line(
                        "in flight",
                        Charts.COLOURS.get(1),
                        states.stream().map(state -> (double) state.inFlight()).toList())
                .line(
                        "limit",
                        DARK,
                        states.stream().map(ServerProcess.State::limit).toList());
    }

    private static String latency(Counts counts, Fate fate) {
        return counts.count(fate) == 0
                ? "-"
                : Table.millis(counts.millis(fate, 50)) + " / " + Table.millis(counts.millis(fate, 99));
    }
}
