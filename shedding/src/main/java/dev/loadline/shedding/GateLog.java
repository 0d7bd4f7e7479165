package dev.loadline.shedding;

import dev.loadline.core.Reason;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Labels;
import dev.loadline.limiter.Limit;
import dev.loadline.limiter.LimitChange;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One line when refusals begin, a summary every ten seconds while they last, and one when they have ended. */
final class GateLog {
    private static final Logger LOG = LoggerFactory.getLogger(Gate.class);
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Supplier<GateSnapshot> state;
    private final Time time;

    /** Apart, so that one client who is always over its quota or deadline hides no overload. */
    private final AtomicBoolean otherAnnounced = new AtomicBoolean();

    private final AtomicBoolean overloadAnnounced = new AtomicBoolean();
    private final ReentrantLock lock = new ReentrantLock();
    private Time.@Nullable Timer timer;
    private boolean closed;

    // The rest is used only on the timer's thread.
    private Map<Reason, Long> summarized = Map.of();
    private boolean summarizing;
    private long limitLoggedAtNanos;

    GateLog(Supplier<GateSnapshot> state, Time time) {
        this.state = state;
        this.time = time;
        this.limitLoggedAtNanos = time.nanos() - PERIOD_NANOS;
    }

    /** Logging happens on the timer's thread, so that a slow appender never holds up a request. */
    void onRejected(Reason reason) {
        AtomicBoolean announced = announced(reason);
        if (!announced.get() && announced.compareAndSet(false, true)) {
            time.schedule(0, () -> announce(reason));
        }
    }

    private AtomicBoolean announced(Reason reason) {
        return switch (reason) {
            case QUEUE_FULL, EVICTED, QUEUE_TIMEOUT, SERVER_BUSY -> overloadAnnounced;
            default -> otherAnnounced;
        };
    }

    private void announce(Reason reason) {
        GateSnapshot now = state.get();
        LOG.warn(
                "{} requests for {}: {}",
                now.mode() == Mode.OBSERVE ? "Would be refusing" : "Refusing",
                reason,
                describe(now));
        if (!summarizing) {
            summarizing = true;
            scheduleSummary();
        }
    }

    /** A limit that appears or is lifted is news. Its steps in between are detail. */
    void onLimitChanged(LimitChange change) {
        if (change.to() == Limit.NONE || change.from() == Limit.NONE) {
            LOG.info("{}", change);
        } else {
            LOG.debug("{}", change);
        }
    }

    void onStart(Mode mode) {
        if (mode != Mode.ENFORCE) {
            LOG.info("Starting with mode={}, so no request will be delayed or refused", Labels.of(mode));
        }
    }

    void onSettingsChanged(Mode mode) {
        LOG.info("New settings are in force, with mode={}", Labels.of(mode));
    }

    void onEstimate(int limit, int inFlight) {
        if (time.nanos() - limitLoggedAtNanos >= PERIOD_NANOS) {
            limitLoggedAtNanos = time.nanos();
            LOG.warn(
                    "Observe mode: {} requests are in flight and slow. Estimate, untested by experiment: the limit would be about {}",
                    inFlight,
                    limit);
        }
    }

    void close() {
        lock.lock();
        try {
            closed = true;
            if (timer != null) {
                timer.cancel();
            }
        } finally {
            lock.unlock();
        }
    }

    private void summarize() {
        GateSnapshot now = state.get();
        Map<Reason, Long> totals = new EnumMap<>(Reason.class);
        Map<Reason, Long> fresh = new EnumMap<>(Reason.class);
        for (Reason reason : Reason.values()) {
            long total = now.rejected().totalOf(reason);
            totals.put(reason, total);
            fresh.put(reason, total - summarized.getOrDefault(reason, 0L));
        }
        summarized = totals;
        fresh.values().removeIf(count -> count == 0);
        for (AtomicBoolean announced : List.of(otherAnnounced, overloadAnnounced)) {
            if (fresh.keySet().stream().map(this::announced).noneMatch(announced::equals)) {
                announced.set(false);
            }
        }
        if (fresh.isEmpty()) {
            summarizing = false;
            LOG.info("No longer refusing requests: {}", describe(now));
            return;
        }
        LOG.info(
                "{} in the last 10 s: {}; {}",
                now.mode() == Mode.OBSERVE ? "Would have refused" : "Refused",
                fresh,
                describe(now));
        scheduleSummary();
    }

    private void scheduleSummary() {
        lock.lock();
        try {
            if (!closed) {
                timer = time.schedule(PERIOD_NANOS, this::summarize);
            }
        } finally {
            lock.unlock();
        }
    }

    private static String describe(GateSnapshot state) {
        String limit = state.limit().isPresent() ? "limit " + state.limit().getAsInt() : "no limit";
        return limit + ", " + state.inFlight() + " in flight, " + state.waiting() + " waiting";
    }
}
