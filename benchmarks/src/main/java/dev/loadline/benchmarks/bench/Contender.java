package dev.loadline.benchmarks.bench;

import com.alibaba.csp.sentinel.AsyncEntry;
import com.alibaba.csp.sentinel.EntryType;
import com.alibaba.csp.sentinel.SphU;
import com.alibaba.csp.sentinel.slots.block.BlockException;
import com.alibaba.csp.sentinel.slots.system.SystemRule;
import com.alibaba.csp.sentinel.slots.system.SystemRuleManager;
import com.netflix.concurrency.limits.Limit;
import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import com.netflix.concurrency.limits.limit.WindowedLimit;
import com.netflix.concurrency.limits.limiter.AbstractPartitionedLimiter;
import dev.loadline.benchmarks.sim.Protection;
import dev.loadline.benchmarks.sim.Sweep;
import dev.loadline.core.Decision;
import dev.loadline.core.Permit;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import io.github.resilience4j.bulkhead.Bulkhead;
import java.util.List;

/** The libraries that are compared, each with its own defaults or, where it has none, what its manual suggests. */
enum Contender {
    NONE("No protection"),
    HAND_TUNED("Hand-tuned"),
    LOADLINE("Loadline"),

    /** The servlet filter without the container's hook. */
    LOADLINE_BARE("Loadline, no hook"),

    BULKHEAD("Resilience4j Bulkhead"),
    VEGAS("Vegas"),
    VEGAS_WINDOWED("Vegas, windowed"),
    VEGAS_PARTITIONED("Vegas, partitioned"),
    GRADIENT2("Gradient2"),
    GRADIENT2_WINDOWED("Gradient2, windowed"),
    GRADIENT2_PARTITIONED("Gradient2, partitioned"),

    /** It reads the wall clock and the machine's load, so it cannot run in the simulator. */
    SENTINEL("Sentinel");

    private static final Rejection REFUSED = new Rejection(Reason.QUEUE_FULL);

    final String title;

    Contender(String title) {
        this.title = title;
    }

    /** Partitions only matter when some requests are critical. */
    boolean isPartitioned() {
        return this == VEGAS_PARTITIONED || this == GRADIENT2_PARTITIONED;
    }

    /** For Loadline this is nothing, since its gate sits in the transport. */
    Protection protection(int handTunedLimit, Time time) {
        return switch (this) {
            case NONE, LOADLINE, LOADLINE_BARE -> request -> Permit.FREE;
            case HAND_TUNED -> Sweep.fixed(handTunedLimit);
            case BULKHEAD -> bulkhead();
            case VEGAS, VEGAS_PARTITIONED -> netflix(VegasLimit.newDefault(), time);
            case GRADIENT2, GRADIENT2_PARTITIONED -> netflix(Gradient2Limit.newDefault(), time);
            case VEGAS_WINDOWED -> netflix(WindowedLimit.newBuilder().build(VegasLimit.newDefault()), time);
            case GRADIENT2_WINDOWED -> netflix(WindowedLimit.newBuilder().build(Gradient2Limit.newDefault()), time);
            case SENTINEL -> sentinel();
        };
    }

    private static Protection bulkhead() {
        Bulkhead bulkhead = Bulkhead.ofDefaults("bench");
        Permit permit = outcome -> bulkhead.onComplete();
        return request -> bulkhead.tryAcquirePermission() ? permit : REFUSED;
    }

    private static final class NetflixBuilder
            extends AbstractPartitionedLimiter.Builder<NetflixBuilder, RequestContext> {
        @Override
        protected NetflixBuilder self() {
            return this;
        }
    }

    /** Without partitions the builder makes a {@code SimpleLimiter}. Its windows compare clock readings, so they start at zero. */
    private Protection netflix(Limit limit, Time time) {
        long originNanos = time.nanos();
        NetflixBuilder builder = new NetflixBuilder().limit(limit).nanoClock(() -> time.nanos() - originNanos);
        if (isPartitioned()) {
            builder.partitionResolver(request -> request.priority().label())
                    .partition("critical", 0.9)
                    .partition("normal", 0.1);
        }
        Limiter<RequestContext> limiter = builder.build();
        return request -> limiter.acquire(request)
                .<Decision>map(listener -> (Permit) outcome -> {
                    switch (outcome) {
                        case SUCCESS -> listener.onSuccess();
                        case TIMED_OUT -> listener.onDropped();
                        case FAILED, IGNORED -> listener.onIgnore();
                    }
                })
                .orElse(REFUSED);
    }

    /** The system rules that need no knowledge of the service: load over 2.5 for each core, and 80% of the processors. */
    private static Protection sentinel() {
        SystemRule rule = new SystemRule();
        rule.setHighestSystemLoad(2.5 * Runtime.getRuntime().availableProcessors());
        rule.setHighestCpuUsage(0.8);
        SystemRuleManager.loadRules(List.of(rule));
        return request -> {
            try {
                AsyncEntry entry = SphU.asyncEntry(request.route(), EntryType.IN);
                return (Permit) outcome -> entry.exit();
            } catch (BlockException e) {
                return REFUSED;
            }
        };
    }
}
