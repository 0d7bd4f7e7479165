package dev.loadline.benchmarks.bench;

import dev.loadline.core.Decision;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.retry.Caller;
import dev.loadline.retry.CallerBuilder;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.InboundRequest;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** What one request costs among few and among many routes, keys and destinations, each drawn at random. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up methods.
public class ScaleCost {
    private record Request(String path, @Nullable String key) implements InboundRequest {
        @Override
        public String method() {
            return "GET";
        }

        @Override
        public @Nullable String header(String name) {
            return name.equals("X-Key") ? key : null;
        }

        @Override
        public String peerAddress() {
            return "192.0.2.1";
        }
    }

    @State(Scope.Benchmark)
    public static class Routes {
        @Param({"1", "10000"})
        public int routes;

        Gate gate;
        Request[] requests;

        @Setup
        public void build() {
            gate = Gate.builder()
                    .settings(IntStream.range(0, routes)
                            .boxed()
                            .collect(Collectors.toMap(
                                    i -> "routes.r" + i + ".path", i -> "/api/thing" + i + "/*/parts/**")))
                    .build();
            requests = IntStream.range(0, routes)
                    .mapToObj(i -> new Request("/api/thing" + i + "/42/parts/7", null))
                    .toArray(Request[]::new);
        }
    }

    @State(Scope.Benchmark)
    public static class Keys {
        @Param({"10", "1000000"})
        public int keys;

        final Gate gate = Gate.builder()
                .settings(Map.of("quota.key", "header:X-Key", "quota.per-key", "100000000/s"))
                .build();
        Request[] requests;

        @Setup
        public void build() {
            requests = IntStream.range(0, keys)
                    .mapToObj(i -> new Request("/", "tenant-" + i))
                    .toArray(Request[]::new);
        }
    }

    @State(Scope.Benchmark)
    public static class Destinations {
        @Param({"1", "1000"})
        public int destinations;

        Caller caller;
        String[] hosts;

        @Setup
        public void build() {
            hosts = IntStream.range(0, destinations)
                    .mapToObj(i -> "service" + i + ".internal")
                    .toArray(String[]::new);
            CallerBuilder builder = Caller.builder().propagateTo(hosts);
            Stream.of(hosts).forEach(host -> builder.destination("to-" + host, to -> to.hosts(host)));
            caller = builder.build();
        }
    }

    private static <T> T any(T[] items) {
        return items[ThreadLocalRandom.current().nextInt(items.length)];
    }

    private static Decision pass(Gate gate, Request request) throws InterruptedException {
        Decision decision = gate.admit(request).await();
        if (decision instanceof Permit permit) {
            permit.release(Outcome.SUCCESS);
        }
        return decision;
    }

    @Benchmark
    public Decision route(Routes state) throws InterruptedException {
        return pass(state.gate, any(state.requests));
    }

    @Benchmark
    public Decision quota(Keys state) throws InterruptedException {
        return pass(state.gate, any(state.requests));
    }

    /** As an HTTP wrapper does it. */
    @Benchmark
    public Boolean call(Destinations state) throws Exception {
        String host = any(state.hosts);
        return state.caller.toHost(host, 80).call(() -> state.caller.propagatesTo(host, 80));
    }
}
