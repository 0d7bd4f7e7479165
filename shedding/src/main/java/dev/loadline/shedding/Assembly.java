package dev.loadline.shedding;

import dev.loadline.backpressure.internal.HiddenQueue;
import dev.loadline.backpressure.internal.WaitQueue;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Alarms;
import dev.loadline.core.internal.Checks;
import dev.loadline.core.internal.Faults;
import dev.loadline.core.internal.Revisions;
import dev.loadline.limiter.Experience;
import dev.loadline.limiter.Limit;
import dev.loadline.limiter.Limiter;
import dev.loadline.limiter.QuotaTable;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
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
    private final SlowClients slowClients;
    private final Revisions<GateBuilder> revisions;

    /** Guards the fleet, which must not be joined once the gate is closed. */
    private final ReentrantLock lock = new ReentrantLock();

    private @Nullable FleetAddress fleet;
    private boolean closed;
    private volatile Stages stages;
    private volatile OptionalInt estimatedLimit = OptionalInt.empty();

    Assembly(GateBuilder settings) {
        this.time = settings.time;
        this.alarms = new Alarms(time);
        GateBuilder built = new GateBuilder(settings);
        this.revisions = new Revisions<>(built, GateBuilder::new, this::check);
        this.log = new GateLog(this::snapshot, time);
        this.experience = new Experience(time::processorNanos);
        this.limiter = new Limiter(limit(built).get(), time, change -> {
            log.onLimitChanged(change);
            listeners.onLimitChanged(change);
        });
        this.queue = new WaitQueue(limiter, settings.queueSize, settings.queueMaxWait, time);
        this.hiddenQueue = new HiddenQueue(limiter, time);
        this.slowClients = new SlowClients(limiter, time);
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

    Revisions<GateBuilder> revisions() {
        return revisions;
    }

    private Runnable check(GateBuilder settings) {
        Checks.require(settings.time == time, "a running gate cannot change its clock");
        Stages next = stages(settings);
        Supplier<Limit> limit = limit(settings);
        return () -> switchTo(next, limit, settings);
    }

    private void switchTo(Stages next, Supplier<Limit> limit, GateBuilder settings) {
        Mode before = stages.mode();
        share(settings.fleet);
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
        lock.lock();
        try {
            if (!closed && !FleetAddress.same(fleet, address)) {
                fleet = address;
                buckets.share(address == null ? null : address.connector().apply(time));
            }
        } finally {
            lock.unlock();
        }
    }

    void close() {
        log.close();
        queue.close();
        lock.lock();
        try {
            closed = true;
            buckets.share(null);
        } finally {
            lock.unlock();
        }
        alarms.tidy();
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
                slowClients,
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
