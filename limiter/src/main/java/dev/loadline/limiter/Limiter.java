package dev.loadline.limiter;

import static dev.loadline.core.internal.Locks.locked;

import dev.loadline.core.Outcome;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Faults;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts running calls against a {@link Limit}. Thread-safe, and never blocks for longer than the limit's arithmetic.
 *
 * <p>The count is one atomic, so admissions never pass the limit. Reading the clock costs more than that, so when calls are
 * frequent only a random sample is timed, and only those take the lock.
 */
public final class Limiter {
    private static final int SAMPLES_PER_ADJUSTMENT = 64;
    private static final long LEAST_SAMPLE_GAP_NANOS = TimeUnit.MICROSECONDS.toNanos(200);
    private static final int SPARSEST_MASK = 1023;
    private static final int MEMORY_CALLS = 256;
    private static final long LEAST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long MOST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(120);

    /** Stands for every call that is not timed, so that those allocate nothing. */
    private static final Call UNTIMED = new Call(Limit.fixed(1), new Kind(), 0, 0);

    private final Time time;
    private final Consumer<LimitChange> listener;
    private final AtomicInteger inFlight = new AtomicInteger();
    private final ReentrantLock lock = new ReentrantLock();
    private final Demand demand;
    private final Kinds kinds = new Kinds();
    private final Moments latency = new Moments();
    private final Faults faults = new Faults(Limiter.class, "The limit algorithm");

    private volatile Limit limit;
    private volatile int current;
    private volatile int margin;
    private volatile boolean proven;
    private volatile boolean adapting;
    private volatile double meanNanos;
    private volatile double variability;

    /** A call is timed when a random number has none of these bits. */
    private volatile int sampleMask;

    private boolean shedding;
    private int sparseMask;
    private int samples;
    private long adjustedAtNanos;

    /** The listener hears of changes on the timer's thread, where no lock is held. */
    public Limiter(Limit limit, Time time, Consumer<LimitChange> listener) {
        this.limit = limit;
        this.time = time;
        this.listener = listener;
        this.current = Math.max(1, limit.current());
        this.proven = limit.isProven();
        this.adjustedAtNanos = time.nanos();
        this.demand = new Demand(adjustedAtNanos);
    }

    /** Puts another limit in force. The supplier runs under this limiter's lock. */
    public void use(Supplier<Limit> next) {
        lock.lock();
        try {
            limit = next.get();
            limit.onShedding(shedding);
            publish("the settings changed");
        } finally {
            lock.unlock();
        }
    }

    /** Takes a slot, or returns null if none is free. The caller passes the result to {@link #release}, exactly once.
     *
     * @param kind any number that is the same for calls that do the same work
     */
    public @Nullable Call tryAcquire(int kind) {
        while (true) {
            int running = inFlight.get();
            if (running >= current) {
                if (!makesRoom()) {
                    return null;
                }
            } else if (inFlight.compareAndSet(running, running + 1)) {
                int mask = sampleMask;
                return mask != 0 && (ThreadLocalRandom.current().nextInt() & mask) != 0
                        ? UNTIMED
                        : startTimed(kind, running + 1);
            }
        }
    }

    /** Like {@link #tryAcquire}, for work that was admitted earlier. Others wait until the count is under the limit again. */
    public Call acquireBeyondLimit(int kind) {
        return startTimed(kind, inFlight.incrementAndGet());
    }

    public void release(Call call, Outcome outcome) {
        inFlight.decrementAndGet();
        if (call == UNTIMED) {
            return;
        }
        lock.lock();
        try {
            call.end(time.nanos(), outcome);
            if (outcome != Outcome.IGNORED && !call.isAside()) {
                double nanos = (double) call.latencyNanos(call.endNanos());
                call.kind().onEnd(nanos);
                latency.add(nanos, MEMORY_CALLS);
                meanNanos = latency.mean();
                // Calls that queue inside the service look more alike than they are, so a high reading fades slowly.
                double remembered = variability;
                variability = Math.max(latency.variability(), 0.998 * remembered);
            }
            tell(() -> call.limit().onEnd(call));
        } finally {
            lock.unlock();
        }
    }

    private boolean makesRoom() {
        lock.lock();
        try {
            tell(() -> limit.onFull(time.nanos(), inFlight.get()));
            return inFlight.get() < current;
        } finally {
            lock.unlock();
        }
    }

    private Call startTimed(int kind, int running) {
        lock.lock();
        try {
            Call call = new Call(limit, kinds.count(kind), time.nanos(), running);
            demand.add(sampleMask + 1, call.startNanos());
            adjustSampling(call.startNanos());
            tell(() -> limit.onStart(call));
            return call;
        } finally {
            lock.unlock();
        }
    }

    private void adjustSampling(long nowNanos) {
        long elapsed = nowNanos - adjustedAtNanos;
        long expected = SAMPLES_PER_ADJUSTMENT * LEAST_SAMPLE_GAP_NANOS;
        if (elapsed > 4 * expected) {
            sparseMask >>= 1;
        } else if (++samples < SAMPLES_PER_ADJUSTMENT) {
            return;
        } else if (elapsed < expected && !limit.needsEveryCall()) {
            sparseMask = (sparseMask << 1 | 1) & SPARSEST_MASK;
        }
        samples = 0;
        adjustedAtNanos = nowNanos;
    }

    /** Passes an event to the limit and publishes what follows from it. A limit that throws loses no slot. */
    private void tell(Runnable event) {
        try {
            event.run();
            publish(null);
        } catch (RuntimeException | Error e) {
            faults.report(e);
        }
    }

    /** @param reason null for the limit's own */
    private void publish(@Nullable String reason) {
        Limit now = limit;
        margin = now.margin();
        proven = now.isProven();
        adapting = now.needsEveryCall();
        sampleMask = adapting ? 0 : sparseMask;
        int next = Math.max(1, now.current());
        if (next != current) {
            LimitChange change = new LimitChange(current, next, reason == null ? now.reason() : reason);
            current = next;
            time.schedule(0, () -> listener.accept(change));
        }
    }

    public int limit() {
        return current;
    }

    /** See {@link Limit#isProven()}. */
    public boolean isProven() {
        return proven;
    }

    public int inFlight() {
        return inFlight.get();
    }

    /** The share of the service's capacity that stands unused. */
    public double idleness() {
        return Math.max(0, 1 - (double) inFlight.get() / Math.max(1, current - margin));
    }

    /** Whether the limit is one that experiments are moving. */
    public boolean isAdapting() {
        return adapting;
    }

    /** The variance of recent latencies over the square of their mean. */
    public double variability() {
        return variability;
    }

    /** See {@link Limit#onShedding}. */
    public void onShedding(boolean shedding) {
        lock.lock();
        try {
            this.shedding = shedding;
            tell(() -> limit.onShedding(shedding));
        } finally {
            lock.unlock();
        }
    }

    /** A wait that is long for this service: many of its calls in a row, and at least a second. */
    public long patienceNanos() {
        // Slow calls fill more of the slots, so the call in a busy slot takes longer than the mean.
        long slotNanos = (long) (meanNanos * (1 + variability));
        return Math.min(MOST_PATIENCE_NANOS, Math.max(LEAST_PATIENCE_NANOS, 24 * slotNanos));
    }

    /** About the least time that a call of this kind needs; zero if unknown. */
    public long fastestNanos(int kind) {
        return locked(lock, () -> kinds.find(kind).fastestNanos());
    }

    /** How long calls of this kind have lately taken; zero if unknown. */
    public double recentNanos(int kind) {
        return locked(lock, () -> kinds.find(kind).recentNanos());
    }

    /** How long calls of any kind have lately taken. */
    public long meanNanos() {
        return (long) meanNanos;
    }

    /** Whether this kind's calls have stopped ending while others go on, so that one more would only hang too.
     *
     * @param mostHung how many such calls can be afforded
     */
    public boolean isStalled(int kind, int mostHung) {
        return limit instanceof AdaptiveLimit adaptive
                && locked(lock, () -> adaptive.refuses(kinds.find(kind), mostHung, time.nanos()));
    }

    /** Whether more calls are coming than usual, and they have slowed down. Neither a pause nor a slower dependency does both. */
    public boolean isSwamped(int waiting) {
        return limit instanceof AdaptiveLimit adaptive
                && locked(lock, () -> adaptive.isSlowed() && demand.isUp(waiting, time.nanos()));
    }

    /** Whether more calls are coming than usual. */
    public boolean isInDemand(int waiting) {
        return locked(lock, () -> demand.isUp(waiting, time.nanos()));
    }
}
