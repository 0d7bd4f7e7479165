package dev.loadline.benchmarks.demo;

import static java.util.Objects.requireNonNullElse;

import dev.loadline.benchmarks.load.Plan;
import dev.loadline.benchmarks.report.Html;
import dev.loadline.benchmarks.server.Transport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "demo", description = "Sends a sample shop three times its capacity, without and then with Loadline.")
public final class DemoCommand implements Callable<Integer> {
    private static final double CALM = 0.6;

    @Option(names = "--server", paramLabel = "NAME", description = "tomcat (default) or netty.")
    private Transport transport = Transport.TOMCAT;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "The HTML page to write. Default: target/demo-SERVER.html.")
    private @Nullable Path report;

    @Option(names = "--seed", paramLabel = "N", description = "Decides the arrivals. Default: 1.")
    private long seed = 1;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Path file = requireNonNullElse(
                        report, Path.of("target", "demo-" + transport.name().toLowerCase(Locale.ROOT) + ".html"))
                .toAbsolutePath();
        Html.checkWritable(file);
        Plan plan = new Plan(
                Shop.MIX,
                List.of(
                        new Plan.Phase("calm", Duration.ofSeconds(10), CALM * Shop.CAPACITY),
                        new Plan.Phase("3x capacity", Duration.ofSeconds(15), 3 * Shop.CAPACITY),
                        new Plan.Phase("calm again", Duration.ofSeconds(10), CALM * Shop.CAPACITY)),
                Duration.ofSeconds(1),
                0,
                seed);
        System.out.println(DemoReport.setting(transport, plan));
        DemoReport result = new DemoReport(
                transport,
                ShopRun.of(transport, false, plan, System.out),
                ShopRun.of(transport, true, plan, System.out));
        Files.writeString(file, result.toHtml());
        System.out.println("\n" + result.table().toText() + "\nCharts: " + file);
        return 0;
    }
}
