package dev.loadline.benchmarks.demo;

import dev.loadline.benchmarks.load.Plan;
import dev.loadline.benchmarks.server.Backend;
import dev.loadline.benchmarks.server.Front;
import dev.loadline.benchmarks.server.ServerProcess;
import dev.loadline.benchmarks.server.Transport;
import dev.loadline.benchmarks.sim.Spread;
import dev.loadline.core.Permit;
import dev.loadline.shedding.Gate;
import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/** The sample shop. Every request borrows one of a few database connections for a while. */
final class Shop implements Backend {
    static final int CONNECTIONS = 8;
    static final int MEAN_QUERY_MILLIS = 20;

    /** In requests per second, if no connection were ever idle. */
    static final double CAPACITY = CONNECTIONS * 1000.0 / MEAN_QUERY_MILLIS;

    static final List<Plan.Endpoint> MIX = List.of(
            new Plan.Endpoint("checkout (critical)", "POST", "/checkout", 0.1),
            new Plan.Endpoint("browsing (normal)", "GET", "/products/42", 0.5),
            new Plan.Endpoint("recommendations (low)", "GET", "/recommendations", 0.4));

    /** All that Loadline is told. Other requests are of normal priority. */
    static final String SETTINGS = """
            routes.checkout.path=/checkout
            routes.checkout.priority=critical
            routes.recommendations.path=/recommendations
            routes.recommendations.priority=low
            """;

    private final Semaphore connections = new Semaphore(CONNECTIONS, true);
    private final Executor workers = Executors.newFixedThreadPool(CONNECTIONS);
    private final Random random = new Random(1);

    /** The arguments are the transport, and whether to use Loadline. */
    public static void main(String[] args) throws IOException {
        Properties settings = new Properties();
        settings.load(new StringReader(SETTINGS));
        Gate gate = Boolean.parseBoolean(args[1])
                ? Gate.builder().settings(settings).build()
                : null;
        ServerProcess.serve(Transport.valueOf(args[0]), new Shop(), new Front(gate, false, request -> Permit.FREE));
    }

    @Override
    public void run(String path) throws InterruptedException {
        connections.acquire();
        try {
            query();
        } finally {
            connections.release();
        }
    }

    @Override
    public void submit(String path, Runnable done) {
        workers.execute(() -> {
            query();
            done.run();
        });
    }

    private void query() {
        Backend.sleep(MEAN_QUERY_MILLIS * 1e6 * Spread.MILD.draw(random));
    }
}
