package dev.loadline.shedding;

import dev.loadline.core.Reason;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Labels;
import dev.loadline.limiter.Limit;
import dev.loadline.limiter.LimitChange;
import java.util.EnumMap;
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
    private final AtomicBoolean summarizing = new AtomicBoolean();
    private final ReentrantLock lock = new ReentrantLock();
    private Time.@Nullable Timer timer;
    private boolean closed;

    // The rest is used only on the timer's thread.
    private Map<Reason, Long> summarized = Map.of();
    private long limitLoggedAtNanos;

    GateLog(Supplier<GateSnapshot> state, Time time) {
        this.state = state;
        this.time = time;
        this.limitLoggedAtNanos = time.nanos() - PERIOD_NANOS;
    }

    /** Logging happens on the timer's thread, so that a slow appender never holds up a request. */
    void onRejected() {
        if (!summarizing.get() && summarizing.compareAndSet(false, true)) {
            schedule(0, () -> {
                GateSnapshot now = state.get();
                LOG.warn(
                        "{} requests: {}",
                        now.mode() == Mode.OBSERVE ? "Would be refusing" : "Refusing",
                        describe(now));
                schedule(PERIOD_NANOS, this::summarize);
            });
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
        if (fresh.isEmpty()) {
            summarizing.set(false);
            LOG.info("No longer refusing requests: {}", describe(now));
            return;
        }
        LOG.info(
                "{} in the last 10 s: {}; {}",
                now.mode() == Mode.OBSERVE ? "Would have refused" : "Refused",
                fresh,
                describe(now));
        schedule(PERIOD_NANOS, this::summarize);
    }

    /** Under the lock, because the task may schedule the next before its own timer has been stored. */
    private void schedule(long delayNanos, Runnable task) {
        lock.lock();
        try {
            if (!closed) {
                timer = time.schedule(delayNanos, task);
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
