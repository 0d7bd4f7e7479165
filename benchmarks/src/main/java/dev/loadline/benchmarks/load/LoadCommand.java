package dev.loadline.benchmarks.load;

import static java.util.Objects.requireNonNullElse;

import dev.loadline.benchmarks.report.Html;
import dev.loadline.benchmarks.report.Table;
import dev.loadline.core.internal.Checks;
import dev.loadline.core.internal.Durations;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "load",
        sortOptions = false,
        description = "Sends open-model load to a service of your own, and reports how it coped.",
        footer =
                "%nExit code: 0 if all is well, 1 if a threshold is missed or nothing was served, 2 for bad input, 3 if a threshold is missed but the generator could not keep up.")
public final class LoadCommand implements Callable<Integer> {
    private static final double MOST_RATE = 100_000;
    private static final Duration LONGEST = Duration.ofMinutes(20);

    @Parameters(paramLabel = "URL", description = "http:// or https://. With --mix, only its host and port are used.")
    private String url = "";

    @Option(
            names = "--rate",
            paramLabel = "N",
            description = "Requests a second, or where a shape starts. Default: 50.")
    private double rate = 50;

    @Option(names = "--duration", paramLabel = "TIME", description = "Such as 30s or 5m; at most 20m. Default: 30s.")
    private String duration = "30s";

    @Option(names = "--shape", paramLabel = "NAME", description = "constant (default), step, spike or ramp.")
    private Shape shape = Shape.CONSTANT;

    @Option(
            names = "--peak",
            paramLabel = "N",
            description = "The highest rate. Default: 3 times the rate, or 20000 with --find-knee.")
    private @Nullable Double peak;

    @Option(names = "--find-knee", description = "Climbs by 30%% every 4 s until something breaks, then drops back.")
    private boolean findKnee;

    @Option(
            names = {"-X", "--method"},
            paramLabel = "METHOD",
            description = "Default: GET, or POST with a body.")
    private @Nullable String method;

    @Option(
            names = {"-H", "--header"},
            paramLabel = "'NAME: VALUE'",
            description = "Added to every request. Repeatable.")
    List<String> headers = new ArrayList<>();

    @Option(
            names = {"-d", "--body"},
            paramLabel = "TEXT",
            description = "The request's body.")
    private String body = "";

    @Option(names = "--mix", paramLabel = "FILE", description = "Weighted requests; see docs/load.md.")
    private @Nullable Path mix;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "When a client gives up on a try; at most 1m. Default: 1s.")
    private String timeout = "1s";

    @Option(
            names = "--retries",
            paramLabel = "N",
            description = "Naive retries, at once, after any failure; at most 10.")
    private int retries;

    @Option(names = "--seed", paramLabel = "N", description = "Decides the arrivals. Default: 1.")
    private long seed = 1;

    @Option(names = "--max-p99", paramLabel = "TIME", description = "Threshold: the p99 of served requests.")
    private @Nullable String maxP99;

    @Option(
            names = "--min-served",
            paramLabel = "PERCENT",
            description = "Threshold: the share served in time, such as 99.9.")
    private double minServed;

    @Option(names = "--report", paramLabel = "FILE", description = "Writes an HTML page with charts.")
    private @Nullable Path report;

    @Option(names = "--json", paramLabel = "FILE", description = "Writes the figures as JSON.")
    private @Nullable Path json;

    @Option(
            names = "--hdr-log",
            paramLabel = "FILE",
            description = "Writes an HdrHistogram log of served requests, in microseconds.")
    private @Nullable Path hdrLog;

    @Override
    public Integer call() throws IOException, InterruptedException {
        URI server = URI.create(url.strip());
        Checks.require(
                server.getHost() != null && url.strip().matches("(?i)https?://.*"),
                "'" + url + "' is not a URL such as http://localhost:8080/");
        Checks.require(server.getUserInfo() == null, "send credentials with -H 'Authorization: ...', not in the URL");
        Checks.require(minServed >= 0 && minServed <= 100, "--min-served must be from 0 to 100");
        double p99Millis = maxP99 == null
                ? Double.POSITIVE_INFINITY
                : time("--max-p99", maxP99, LONGEST).toNanos() / 1e6;
        double highest = requireNonNullElse(peak, findKnee ? Math.max(rate, 20_000) : Math.min(MOST_RATE, 3 * rate));
        Plan plan = plan(server, highest);
        for (Path file :
                Stream.of(report, json, hdrLog).filter(Objects::nonNull).toList()) {
            Html.checkWritable(file);
        }
        KneeFinder finder = findKnee ? new KneeFinder(highest, System.err) : null;
        Results results = Generator.run(plan, server, finder == null ? new ProgressLines(System.err) : finder);
        LoadReport figures = new LoadReport(url, results, finder == null ? null : finder.findings());
        System.out.print(figures.toText());
        if (report != null) {
            Files.writeString(report, figures.toHtml());
        }
        if (json != null) {
            Files.writeString(json, figures.toJson());
        }
        if (hdrLog != null) {
            figures.writeHistograms(hdrLog);
        }
        return verdict(results, p99Millis);
    }

    private Plan plan(URI server, double highest) {
        Checks.require(
                rate > 0 && rate <= highest && highest <= MOST_RATE,
                "the rates must be 0 < --rate <= --peak <= 100000, and --rate is " + rate);
        Checks.require(retries >= 0 && retries <= 10, "--retries must be from 0 to 10");
        Checks.require(!findKnee || shape == Shape.CONSTANT, "--find-knee makes its own shape, so leave out --shape");
        Checks.require(peak == null || findKnee || shape != Shape.CONSTANT, "--peak needs a --shape or --find-knee");
        Checks.require(
                mix == null || (method == null && body.isEmpty()), "with --mix, methods and bodies belong in the file");
        URI ascii = URI.create(server.toASCIIString());
        String path = (ascii.getRawPath().isEmpty() ? "/" : ascii.getRawPath())
                + (ascii.getRawQuery() == null ? "" : "?" + ascii.getRawQuery());
        return new Plan(
                mix == null ? List.of(Mix.endpoint(path, method, path, headers, body, 1)) : Mix.read(mix, headers),
                findKnee
                        ? List.of(Shape.phase(KneeFinder.STEP, rate))
                        : shape.phases(time("--duration", duration, LONGEST), rate, highest),
                time("--timeout", timeout, Duration.ofMinutes(1)),
                retries,
                seed);
    }

    /** On a command line a bare number could as well mean seconds, so the unit is required. */
    private static Duration time(String option, String text, Duration longest) {
        return Durations.parse(text)
                .filter(time -> text.strip().matches(".*[a-zA-Z]") && !time.isZero() && time.compareTo(longest) <= 0)
                .orElseThrow(() -> new IllegalArgumentException(
                        option + " must be a time with its unit, such as 500ms or 30s, and at most "
                                + longest.toMinutes() + "m; got " + text));
    }

    private int verdict(Results results, double p99Millis) {
        Counts all = results.all();
        List<String> missed = new ArrayList<>();
        if (all.count(Fate.SERVED) == 0) {
            missed.add(
                    "nothing was served; check the URL, and that the service is up and answers with a status below 400");
        } else if (100 * all.share(Fate.SERVED) < minServed) {
            missed.add(Table.percent(all.share(Fate.SERVED)) + " was served, which is under " + minServed + "%");
        }
        if (all.millis(Fate.SERVED, 99) > p99Millis) {
            missed.add("the p99 was " + Table.millis(all.millis(Fate.SERVED, 99)) + ", which is over " + maxP99);
        } else if (maxP99 != null && all.share(Fate.TIMED_OUT) > 0.01) {
            missed.add(Table.percent(all.share(Fate.TIMED_OUT)) + " timed out, so the p99 is not known to be under "
                    + maxP99);
        }
        results.failures().forEach((cause, count) -> System.err.println(count + " tries failed: " + cause));
        missed.forEach(miss -> System.err.println("Failed: " + miss));
        return missed.isEmpty() ? 0 : results.generatorTrouble().isPresent() && all.share(Fate.FAILED) < 1 ? 3 : 1;
    }
}
