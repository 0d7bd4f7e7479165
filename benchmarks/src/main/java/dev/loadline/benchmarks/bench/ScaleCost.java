package dev.loadline.benchmarks.bench;

import dev.loadline.backpressure.RefreshingCache;
import dev.loadline.core.Decision;
import dev.loadline.core.Headers;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Rate;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.retry.Caller;
import dev.loadline.retry.CallerBuilder;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.InboundRequest;
import dev.loadline.shedding.Reply;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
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

/** What one request costs among few and among many routes, keys, destinations and waiters. */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 8, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up methods.
public class ScaleCost {
    private record Request(String path, Map<String, String> headers) implements InboundRequest {
        @Override
        public String method() {
            return "GET";
        }

        @Override
        public @Nullable String header(String name) {
            return headers.get(name);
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
                    .mapToObj(i -> new Request("/api/thing" + i + "/42/parts/7", Map.of()))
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
                    .mapToObj(i -> new Request("/", Map.of("X-Key", "tenant-" + i)))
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

    /** Behind a proxy, with a priority and a deadline from a trusted caller, and a quota by address. */
    @State(Scope.Benchmark)
    public static class Callers {
        @Param({"1", "1000"})
        public int trustedRanges;

        Gate gate;
        Request request;

        @Setup
        public void build() {
            gate = Gate.builder()
                    .trustProxies("192.0.2.0/24")
                    .trustCallers(IntStream.range(0, trustedRanges)
                            .mapToObj(i -> "10." + (trustedRanges - 1 - i) / 256 + "." + (trustedRanges - 1 - i) % 256
                                    + ".0/24")
                            .toArray(String[]::new))
                    .perKeyQuota(Rate.perSecond(100_000_000))
                    .build();
            request = new Request(
                    "/",
                    Map.of("X-Forwarded-For", "10.0.0.7", Headers.PRIORITY, "critical", Headers.TIMEOUT, "60000ms"));
        }
    }

    /** The one slot is taken, and so many normal requests fill the queue. */
    @State(Scope.Benchmark)
    public static class Full {
        @Param({"10", "10000"})
        public int waiters;

        Gate gate;
        final Request request = new Request("/", Map.of(Headers.PRIORITY, "low"));

        @Setup
        public void build() {
            gate = Gate.builder()
                    .fixedLimit(1)
                    .queueSize(waiters)
                    .queueMaxWait(Duration.ofHours(1))
                    .build();
            for (int i = 0; i <= waiters; i++) {
                gate.admit(RequestContext.NONE.withTenant("tenant-" + i));
            }
        }
    }

    @State(Scope.Benchmark)
    public static class Entries {
        @Param({"10", "1000000"})
        public int keys;

        RefreshingCache<Integer, Integer> cache;

        @Setup
        public void build() {
            cache = new RefreshingCache<>(keys, Duration.ofHours(1), CompletableFuture::completedFuture);
            IntStream.range(0, keys).forEach(key -> cache.get(key).join());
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

    @Benchmark
    public Decision trust(Callers state) throws InterruptedException {
        return pass(state.gate, state.request);
    }

    @Benchmark
    public Reply refusal(Full state) {
        return state.gate.replies().to((Rejection) state.gate.admit(state.request));
    }

    @Benchmark
    public Integer cacheHit(Entries state) {
        return state.cache.get(ThreadLocalRandom.current().nextInt(state.keys)).join();
    }
}
