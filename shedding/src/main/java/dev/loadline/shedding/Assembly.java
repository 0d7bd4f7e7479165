package dev.loadline.shedding;

import dev.loadline.backpressure.HiddenQueue;
import dev.loadline.backpressure.WaitQueue;
import dev.loadline.core.Alarms;
import dev.loadline.core.Checks;
import dev.loadline.core.Faults;
import dev.loadline.core.Time;
import dev.loadline.limiter.Experience;
import dev.loadline.limiter.Limit;
import dev.loadline.limiter.Limiter;
import dev.loadline.limiter.QuotaTable;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Builds the {@link Stages} from settings, again at each change. What holds state is made once and shared by them all, so a
 * change loses nothing, and a request ends under the stages that it began with.
 */
final class Assembly {
    private final Time time;
    private final Alarms alarms;
    private final Tally tally = new Tally();
    private final Listeners listeners = new Listeners();
    private final Faults guardFaults = new Faults(Gate.class, "A guard");
    private final AtomicInteger openStreams = new AtomicInteger();
    private final GateLog log;
    private final Experience experience;
    private final Limiter limiter;
    private final WaitQueue queue;
    private final HiddenQueue hiddenQueue;
    private final QuotaTable buckets;
    private final RetryAfter retryAfter;
    private final GateBuilder built;

    private final ReentrantLock lock = new ReentrantLock();
    private GateBuilder present;
    private boolean closed;
    private volatile Stages stages;
    private volatile OptionalInt estimatedLimit = OptionalInt.empty();

    Assembly(GateBuilder settings) {
        this.time = settings.time;
        this.alarms = new Alarms(time);
        this.built = new GateBuilder(settings);
        this.present = built;
        this.log = new GateLog(this::snapshot, time);
        this.experience = new Experience(time::processorNanos);
        this.limiter = new Limiter(limit(built).get(), time, change -> {
            log.onLimitChanged(change);
            listeners.onLimitChanged(change);
        });
        this.queue = new WaitQueue(limiter, settings.queueSize, settings.queueMaxWait, time);
        this.hiddenQueue = new HiddenQueue(limiter, time);
        this.buckets = new QuotaTable(settings.maxQuotaKeys, time);
        this.retryAfter = new RetryAfter(tally, time, settings.random);
        this.stages = stages(built);
        share(built.fleet);
        log.onStart(settings.mode);
        settings.listeners.forEach(listeners::add);
    }

    Stages stages() {
        return stages;
    }

    void update(Consumer<GateBuilder> change) {
        lock.lock();
        try {
            GateBuilder next = new GateBuilder(present);
            change.accept(next);
            prepare(next).run();
        } finally {
            lock.unlock();
        }
    }

    Runnable prepare(Map<String, String> overBuilt) {
        return prepare(new GateBuilder(built).settings(overBuilt));
    }

    /** Everything that can fail happens here, and nothing in the result. */
    private Runnable prepare(GateBuilder settings) {
        Checks.require(settings.time == time, "a running gate cannot change its clock");
        Stages next = stages(settings);
        Supplier<Limit> limit = limit(settings);
        return () -> {
            lock.lock();
            try {
                switchTo(next, limit, settings);
            } finally {
                lock.unlock();
            }
        };
    }

    private void switchTo(Stages next, Supplier<Limit> limit, GateBuilder settings) {
        Mode before = stages.mode();
        if (!FleetAddress.same(present.fleet, settings.fleet)) {
            share(settings.fleet);
        }
        present = new GateBuilder(settings);
        stages = next;
        estimatedLimit = OptionalInt.empty();
        if (before == Mode.ENFORCE && next.mode() != Mode.ENFORCE) {
            // From now on nobody is delayed, and that includes those who are waiting.
            limiter.use(() -> Limit.fixed(Limit.NONE));
            queue.grantFreeSlots();
        }
        limiter.use(limit);
        queue.resize(settings.queueSize, settings.queueMaxWait);
        buckets.reconfigure(settings.maxQuotaKeys, next.quotas().all());
        settings.listeners.forEach(listeners::add);
        log.onSettingsChanged(next.mode());
        listeners.onSettingsChanged(next.mode());
    }

    private void share(@Nullable FleetAddress address) {
        buckets.share(address == null || closed ? null : address.connector().apply(time));
    }

    void close() {
        log.close();
        queue.close();
        alarms.tidy();
        time.tidy();
        lock.lock();
        try {
            closed = true;
            share(null);
        } finally {
            lock.unlock();
        }
    }

    private Supplier<Limit> limit(GateBuilder settings) {
        return settings.limit(experience, limit -> time.schedule(0, () -> onEstimate(limit)));
    }

    private Stages stages(GateBuilder settings) {
        List<Route> routes =
                settings.routes.values().stream().map(RouteBuilder::build).toList();
        Quotas quotas = new Quotas(settings.perKeyQuota, settings.totalQuota, routes, buckets);
        Checks.require(
                !quotas.countsByKey() || settings.quotaKey != QuotaKey.ADDRESS || settings.proxies != null,
                "a quota by address needs trust.proxies to be set, because behind a proxy every address looks alike:"
                        + " list the proxies, or set trust.proxies=none, or choose another quota.key");
        QuotaKey key = quotas.countsByKey() || settings.quotaKey != QuotaKey.ADDRESS ? settings.quotaKey : null;
        return new Stages(
                settings.mode,
                time,
                alarms,
                List.copyOf(settings.guards),
                guardFaults,
                quotas,
                new Cap(settings.maxOpenStreams, openStreams),
                limiter,
                queue,
                hiddenQueue,
                new Intake(settings, routes, key, tally),
                new Replies(settings.rejectStatus, settings.rejectionWriter, retryAfter),
                retryAfter,
                tally,
                log,
                listeners);
    }

    GateSnapshot snapshot() {
        int limit = limiter.limit();
        return new GateSnapshot(
                stages.mode(),
                limit == Limit.NONE ? OptionalInt.empty() : OptionalInt.of(limit),
                estimatedLimit,
                limiter.inFlight(),
                queue.waiting(),
                openStreams.get(),
                buckets.size(),
                buckets.fleet(),
                tally.completed(),
                tally.rejected(),
                tally.ignoredHeaders());
    }

    private void onEstimate(int limit) {
        estimatedLimit = OptionalInt.of(limit);
        log.onEstimate(limit, limiter.inFlight());
    }
}
