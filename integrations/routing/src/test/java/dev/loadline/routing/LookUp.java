package dev.loadline.routing;

import dev.loadline.core.Time;
import dev.loadline.retry.Caller;
import dev.loadline.retry.Destination;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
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

/** In a table that has been balanced, with 65,536 keys taken in turn, so that few of its parts are in the nearest cache. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class LookUp {
    @Param({"10", "1000"})
    public int servers;

    private final String[] keys =
            IntStream.range(0, 1 << 16).mapToObj(i -> "customer-" + i).toArray(String[]::new);
    private Router router;
    private Destination destination;
    private int next;

    @Setup
    public void balance() {
        router = new Router(new Traffic(1).run(servers, 1, 0).table(), Time.system());
        destination = Caller.builder()
                .destination("cache", to -> to.replicas(router))
                .build()
                .to("cache");
    }

    @Benchmark
    public String lookUp() {
        return router.serverFor(keys[next++ & (keys.length - 1)]);
    }

    @Benchmark
    public String routedCall() throws Exception {
        return destination.callOn(keys[next++ & (keys.length - 1)], server -> server);
    }
}
