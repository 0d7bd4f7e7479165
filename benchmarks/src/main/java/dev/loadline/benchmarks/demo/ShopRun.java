package dev.loadline.benchmarks.demo;

import dev.loadline.benchmarks.load.Generator;
import dev.loadline.benchmarks.load.Plan;
import dev.loadline.benchmarks.load.ProgressLines;
import dev.loadline.benchmarks.load.Results;
import dev.loadline.benchmarks.server.ServerProcess;
import dev.loadline.benchmarks.server.Transport;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;

/** One run of a plan against a fresh shop. {@code states} is empty without Loadline. */
record ShopRun(String title, Results results, List<ServerProcess.State> states) {

    static ShopRun of(Transport transport, boolean protect, Plan plan, PrintStream out)
            throws IOException, InterruptedException {
        String title = protect ? "With Loadline" : "Without Loadline";
        out.println("\n" + title);
        try (ServerProcess server = new ServerProcess(Shop.class, transport.name(), Boolean.toString(protect))) {
            ProgressLines lines = new ProgressLines(out);
            Results results = Generator.run(plan, server.warmedUp(plan.mix()), lines);
            return new ShopRun(
                    title,
                    results,
                    server.states().stream()
                            .filter(state -> state.atNanos() - lines.startNanos() >= 0
                                    && state.atNanos() - lines.startNanos()
                                            < plan.length().toNanos())
                            .toList());
        }
    }
}
