package dev.loadline.limiter;

import dev.loadline.core.Faults;
import dev.loadline.core.Outcome;
import dev.loadline.core.Time;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts running calls against a {@link Limit}. Thread-safe, and never blocks for longer than the limit's arithmetic.
 *
 * <p>The count is one atomic, so it never passes the limit. Reading the clock costs more than that, so when calls are
 * frequent only a random sample is timed, and only those take the lock.
 */
public final class Limiter {
    private static final int SAMPLES_PER_ADJUSTMENT = 64;
    private static final long LEAST_SAMPLE_GAP_NANOS = TimeUnit.MICROSECONDS.toNanos(200);
    private static final int SPARSEST_MASK = 255;
    private static final long LEAST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long MOST_PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(120);

    /** Stands for every call that is not timed, so that those allocate nothing. */
    private static final Call UNTIMED = new Call(0, 0, 0);

    private final Limit limit;
    private final Time time;
    private final Consumer<LimitChange> listener;
    private final AtomicInteger inFlight = new AtomicInteger();
    private final ReentrantLock lock = new ReentrantLock();
    private final RecentLatency recent = new RecentLatency();

    private volatile int current;
    private volatile boolean proven;

    /** A call is timed when a random number has none of these bits. */
    private volatile int sampleMask;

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
    }

    /**
     * Takes a slot, or returns null if none is free. The caller passes the result to {@link #release}, exactly once.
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

    public void release(Call call, Outcome outcome) {
        inFlight.decrementAndGet();
        if (call == UNTIMED) {
            return;
        }
        lock.lock();
        try {
            call.end(time.nanos(), outcome);
            recent.add(call);
            tell(() -> limit.onEnd(call));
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
            Call call = new Call(Math.floorMod(kind, Call.KINDS), time.nanos(), running);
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
            proven = limit.isProven();
            sampleMask = limit.needsEveryCall() ? 0 : sparseMask;
            int next = Math.max(1, limit.current());
            if (next != current) {
                LimitChange change = new LimitChange(current, next, limit.reason());
                current = next;
                time.schedule(0, () -> listener.accept(change));
            }
        } catch (RuntimeException | Error e) {
            faults.report(e);
        }
    }

    private final Faults faults = new Faults(Limiter.class, "The limit algorithm");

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

    /** How long the call in a busy slot has lately taken. */
    public long typicalNanos() {
        return locked(recent::slotNanos);
    }

    /** A wait that is long for this service: many of its calls in a row, and at least a second. */
    public long patienceNanos() {
        return Math.min(MOST_PATIENCE_NANOS, Math.max(LEAST_PATIENCE_NANOS, (proven ? 8 : 24) * typicalNanos()));
    }

    /** About the least time that a call of this kind needs; zero if unknown. */
    public long fastestNanos(int kind) {
        return locked(() -> recent.fastestNanos(Math.floorMod(kind, Call.KINDS)));
    }

    private long locked(LongSupplier read) {
        lock.lock();
        try {
            return read.getAsLong();
        } finally {
            lock.unlock();
        }
    }
}
