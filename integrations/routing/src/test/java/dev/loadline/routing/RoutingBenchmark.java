package dev.loadline.routing;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** The balancer in simulation, beside its peers, and the cost of a look-up. */
public final class RoutingBenchmark {
    private static final int SERVERS = 100;
    private static final int CACHE_ENTRIES = 2000;
    private static final int REQUESTS = 3_000_000;

    /** For bounded loads: the requests in flight, and the ring's points for each server. */
    private static final int IN_FLIGHT = 20 * SERVERS;

    private static final int POINTS = 200;

    private RoutingBenchmark() {}

    public static void main(String[] arguments) throws Exception {
        convergence();
        peers();
        rounds();
        System.out.println("\n| Operation | Servers | Time | Allocated |\n|---|---|---|---|");
        for (RunResult run : new Runner(new OptionsBuilder()
                        .include(LookUp.class.getName())
                        .addProfiler(GCProfiler.class)
                        .verbosity(VerboseMode.SILENT)
                        .build())
                .run()) {
            System.out.printf(
                    "| %s | %s | %.0f +/- %.0f ns | %.0f B |%n",
                    run.getPrimaryResult().getLabel(),
                    run.getParams().getParam("servers"),
                    run.getPrimaryResult().getScore(),
                    run.getPrimaryResult().getScoreError(),
                    run.getSecondaryResults().get("gc.alloc.rate.norm").getScore());
        }
    }

    private static void convergence() {
        System.out.println(
                "| Servers | Exponent | Rounds to 1.2x | Hottest from round 10 | Most moved | Most moved when steady | Table |\n|---|---|---|---|---|---|---|");
        for (int servers : new int[] {10, 100, 1000}) {
            for (double exponent : new double[] {0.8, 1, 1.2}) {
                Traffic.Result result = new Traffic(exponent).run(servers, 3, 5);
                System.out.printf(
                        "| %d | %.1f | %d | %.2fx | %.1f%% | %.2f%% | %d KB |%n",
                        servers,
                        exponent,
                        result.roundsToBalance(),
                        result.imbalance(),
                        100 * result.churn(),
                        100 * result.steadyChurn(),
                        Format.write(result.table()).length / 1000);
            }
        }
    }

    /** The assigner's work in a round just after the hot spot has moved, with encoding the table. */
    private static void rounds() {
        System.out.println("\n| Servers | Slowest of 10 rounds |\n|---|---|");
        for (int servers : new int[] {10, 100, 1000}) {
            Traffic traffic = new Traffic(1);
            Table table = traffic.run(servers, 1, 0).table();
            long slowestNanos = 0;
            for (int round = 0; round < 10; round++) {
                traffic.moveHotSpot();
                double[] loads = traffic.exactLoads(table);
                long startNanos = System.nanoTime();
                table = Balancer.next(
                        table, loads, 2000L * servers, new Balancer.Goal(table.version + 1, false, table.servers));
                Format.write(table);
                slowestNanos = Math.max(slowestNanos, System.nanoTime() - startNanos);
            }
            System.out.printf("| %d | %.1f ms |%n", servers, slowestNanos / 1e6);
        }
    }

    private static void peers() {
        System.out.println("\n| Exponent | Method | Hottest | Cache hits |\n|---|---|---|---|");
        Random random = new Random(1);
        for (double exponent : new double[] {0.8, 1, 1.2}) {
            Traffic traffic = new Traffic(exponent);
            Table table = traffic.run(SERVERS, 2, 5).table();
            serve(exponent, "Static hashing", traffic, hash -> (int) (hash % SERVERS));
            serve(exponent, "Bounded loads, 1.25", traffic, boundedLoads(1.25));
            serve(exponent, "Bounded loads, 1.1", traffic, boundedLoads(1.1));
            serve(exponent, "Loadline", traffic, hash -> {
                int[] owners = table.owners(table.sliceOf(hash));
                return owners[random.nextInt(owners.length)];
            });
        }
    }

    /** Mirrokni, Thorup and Zadimoghaddam's method, with the exact view of all requests in flight that one proxy has. */
    private static LongToIntFunction boundedLoads(double factor) {
        TreeMap<Long, Integer> ring = new TreeMap<>();
        IntStream.range(0, SERVERS * POINTS).forEach(point -> ring.put(Keys.hash("point" + point), point % SERVERS));
        int[] load = new int[SERVERS];
        Deque<Integer> inFlight = new ArrayDeque<>();
        return hash -> {
            if (inFlight.size() == IN_FLIGHT) {
                load[inFlight.remove()]--;
            }
            Map.Entry<Long, Integer> point = requireNonNullElse(ring.ceilingEntry(hash), ring.firstEntry());
            while (load[point.getValue()] >= Math.ceil(factor * (inFlight.size() + 1) / SERVERS - 1e-9)) {
                point = requireNonNullElse(ring.higherEntry(point.getKey()), ring.firstEntry());
            }
            load[point.getValue()]++;
            inFlight.add(point.getValue());
            return point.getValue();
        };
    }

    /** The first half of the requests warms each server's LRU cache. */
    private static void serve(double exponent, String method, Traffic traffic, LongToIntFunction route) {
        List<Set<Long>> caches =
                Stream.<Set<Long>>generate(LinkedHashSet::new).limit(SERVERS).toList();
        int[] served = new int[SERVERS];
        int hits = 0;
        for (int i = -REQUESTS; i < REQUESTS; i++) {
            long hash = traffic.draw();
            int server = route.applyAsInt(hash);
            Set<Long> cache = caches.get(server);
            boolean hit = cache.remove(hash);
            cache.add(hash);
            if (cache.size() > CACHE_ENTRIES) {
                cache.remove(cache.iterator().next());
            }
            served[server] += i >= 0 ? 1 : 0;
            hits += i >= 0 && hit ? 1 : 0;
        }
        System.out.printf(
                "| %.1f | %s | %.2fx | %.1f%% |%n",
                exponent,
                method,
                (double) Arrays.stream(served).max().orElseThrow() * SERVERS / REQUESTS,
                100.0 * hits / REQUESTS);
    }
}
