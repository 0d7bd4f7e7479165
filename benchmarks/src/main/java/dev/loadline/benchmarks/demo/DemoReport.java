package dev.loadline.benchmarks.demo;

import dev.loadline.benchmarks.load.Counts;
import dev.loadline.benchmarks.load.Fate;
import dev.loadline.benchmarks.load.Plan;
import dev.loadline.benchmarks.load.Results;
import dev.loadline.benchmarks.report.Chart;
import dev.loadline.benchmarks.report.Html;
import dev.loadline.benchmarks.report.Table;
import dev.loadline.benchmarks.server.ServerProcess;
import dev.loadline.benchmarks.server.Transport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** The two runs, side by side. The plan's phases are calm, overload and calm again. */
record DemoReport(Transport transport, ShopRun without, ShopRun with) {
    private static final int CALM = 0;
    private static final int OVERLOAD = 1;
    private static final int RECOVERY = 2;
    private static final List<String> COLOURS = List.of("#0b5cad", "#5aa9e6", "#e9b44c");
    private static final String DARK = "#1c2430";
    private static final String RED = "#c8412b";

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
        rows.add(row("goodput, of capacity", results -> percent(results.goodput(OVERLOAD) / Shop.CAPACITY)));
        IntStream.range(0, Shop.MIX.size())
                .forEach(endpoint -> rows.add(row(
                        Shop.MIX.get(endpoint).name() + " served",
                        results -> percent(results.sentIn(OVERLOAD, endpoint).share(Fate.SERVED)))));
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
        rows.add(row("served", results -> percent(results.sentIn(phase).share(Fate.SERVED))));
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
        Chart chart = Chart.linear(run.title(), run.results().plan(), 1.2 * Shop.CAPACITY);
        return byEndpoint(chart, run.results(), counts -> counts.count(Fate.SERVED))
                .line("capacity", DARK, Collections.nCopies(run.results().ticks(), Shop.CAPACITY));
    }

    private Chart refusals(Plan plan) {
        return byEndpoint(
                Chart.linear(
                        "Refusals per second", plan, plan.phases().get(OVERLOAD).perSecond()),
                with.results(),
                Counts::refused);
    }

    private static Chart byEndpoint(Chart chart, Results results, ToLongFunction<Counts> count) {
        IntStream.range(0, Shop.MIX.size())
                .forEach(endpoint -> chart.stacked(
                        Shop.MIX.get(endpoint).name(),
                        COLOURS.get(endpoint),
                        overTime(
                                results,
                                tick -> count.applyAsLong(results.endedIn(tick, endpoint))
                                        * 1e3
                                        / Results.TICK.toMillis())));
        return chart;
    }

    private static Chart latency(ShopRun run) {
        Results results = run.results();
        return Chart.logarithmic(run.title(), results.plan(), (double)
                        results.plan().clientTimeout().toMillis())
                .line(
                        "p50",
                        COLOURS.get(1),
                        overTime(results, tick -> results.endedIn(tick).millis(Fate.SERVED, 50)))
                .line(
                        "p99",
                        RED,
                        overTime(results, tick -> results.endedIn(tick).millis(Fate.SERVED, 99)))
                .line(
                        "checkout p99",
                        COLOURS.get(0),
                        overTime(results, tick -> results.endedIn(tick, 0).millis(Fate.SERVED, 99)));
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
                        COLOURS.get(2),
                        states.stream().map(state -> (double) state.waiting()).toList())
                .line(
                        "in flight",
                        COLOURS.get(1),
                        states.stream().map(state -> (double) state.inFlight()).toList())
                .line(
                        "limit",
                        DARK,
                        states.stream().map(ServerProcess.State::limit).toList());
    }

    private static List<Double> overTime(Results results, IntFunction<Double> value) {
        return IntStream.range(0, results.ticks()).mapToObj(value).toList();
    }

    /** Rounded down, so that 100% means all. */
    private static String percent(double share) {
        return String.format(Locale.ROOT, "%.2f%%", Math.floor(share * 1e4) / 100);
    }

    private static String latency(Counts counts, Fate fate) {
        return counts.count(fate) == 0
                ? "-"
                : millis(counts.millis(fate, 50)) + " / " + millis(counts.millis(fate, 99));
    }

    static String millis(double millis) {
        return Double.isNaN(millis) ? "-" : String.format(Locale.ROOT, millis < 10 ? "%.1f ms" : "%.0f ms", millis);
    }
}
