package dev.loadline.benchmarks.bench;

import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.shedding.Gate;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The cost of one admission and its release while the gate is open. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(3)
public class AdmissionCost {
    private final Gate gate = Gate.builder().build();
    private final RequestContext request = RequestContext.of(Priority.NORMAL);
    private final Limiter<RequestContext> netflix = SimpleLimiter.newBuilder().build();

    @Benchmark
    public Object loadline() throws InterruptedException {
        Permit permit = (Permit) gate.admit(request).await();
        permit.release(Outcome.SUCCESS);
        return permit;
    }

    /** Its limit can fall below the number of threads, so a refusal counts as an operation too. */
    @Benchmark
    public Object netflixSimpleLimiter() {
        Optional<Limiter.Listener> listener = netflix.acquire(request);
        listener.ifPresent(Limiter.Listener::onSuccess);
        return listener;
    }
}
