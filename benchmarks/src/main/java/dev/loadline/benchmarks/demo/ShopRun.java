package dev.loadline.benchmarks.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.benchmarks.load.Counts;
import dev.loadline.benchmarks.load.Fate;
import dev.loadline.benchmarks.load.Generator;
import dev.loadline.benchmarks.load.Plan;
import dev.loadline.benchmarks.load.Results;
import dev.loadline.benchmarks.server.ServerProcess;
import dev.loadline.benchmarks.server.Transport;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** One run of a plan against a fresh shop. {@code states} is empty without Loadline. */
record ShopRun(String title, Results results, List<ServerProcess.State> states) {
    private static final int TICKS_PER_LINE = 5;

    static ShopRun of(Transport transport, boolean protect, Plan plan, PrintStream out)
            throws IOException, InterruptedException {
        String title = protect ? "With Loadline" : "Without Loadline";
        out.println("\n" + title);
        try (ServerProcess server = new ServerProcess(Shop.class, transport.name(), Boolean.toString(protect))) {
            warmUp(plan, server.address());
            Lines lines = new Lines(out);
            Results results = Generator.run(plan, server.address(), lines);
            return new ShopRun(
                    title,
                    results,
                    server.states().stream()
                            .filter(state -> state.atNanos() - lines.startNanos >= 0
                                    && state.atNanos() - lines.startNanos
                                            < plan.length().toNanos())
                            .toList());
        }
    }

    /** A handful of requests make both JVMs load their classes, which would otherwise show as a first slow second. */
    private static void warmUp(Plan plan, InetSocketAddress server) throws InterruptedException {
        Plan few =
                new Plan(plan.mix(), List.of(new Plan.Phase("warm-up", Results.TICK, 20)), Duration.ofSeconds(10), 1);
        Generator.run(few, server, new Lines(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8)));
    }

    private static final class Lines implements Generator.Progress {
        private final PrintStream out;
        private Counts counts = new Counts();
        private long startNanos;

        Lines(PrintStream out) {
            this.out = out;
        }

        @Override
        public void onStart(long startNanos) {
            this.startNanos = startNanos;
        }

        @Override
        public void onTick(Results results, int tick) {
            counts = counts.plus(results.endedIn(tick));
            if ((tick + 1) % TICKS_PER_LINE != 0) {
                return;
            }
            double seconds = TICKS_PER_LINE * Results.TICK.toMillis() / 1e3;
            Duration elapsed = Results.TICK.multipliedBy(tick + 1);
            out.printf(
                    Locale.ROOT,
                    "%6.1f s  %-12s served %4.0f/s  refused %4.0f/s  timed out or failed %4.0f/s  p50 %s%n",
                    elapsed.toMillis() / 1e3,
                    results.plan().phaseAt(elapsed.minus(Results.TICK)).name(),
                    counts.count(Fate.SERVED) / seconds,
                    counts.refused() / seconds,
                    (counts.count(Fate.TIMED_OUT) + counts.count(Fate.FAILED)) / seconds,
                    DemoReport.millis(counts.millis(Fate.SERVED, 50)));
            counts = new Counts();
        }
    }
}
