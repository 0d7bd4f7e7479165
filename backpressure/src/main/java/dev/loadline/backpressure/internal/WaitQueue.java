package dev.loadline.backpressure.internal;

import static java.util.Objects.requireNonNullElse;

import dev.loadline.backpressure.ThreadUse;
import dev.loadline.core.Admission;
import dev.loadline.core.Deadline;
import dev.loadline.core.Outcome;
import dev.loadline.core.Reason;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Durations;
import dev.loadline.core.internal.Faults;
import dev.loadline.limiter.Call;
import dev.loadline.limiter.Limiter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The bounded priority queue in front of a {@link Limiter}. Thread-safe; it never blocks a caller.
 *
 * <p>No slot stays free while somebody waits. A release frees its slot and then reads {@code waiting}; an arrival
 * writes {@code waiting} and then tries for a slot; so one of the two always sees the other. That lets requests pass
 * without the lock while nobody waits.
 */
public final class WaitQueue {
    private static final int ADAPTIVE_BOUND = 10_000;
    private static final int MOST_PATIENCES = 5;
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final Limiter limiter;
    private final Time time;

    private final ReentrantLock lock = new ReentrantLock();

    private final Lanes lanes;
    private final Faults faults = new Faults(WaitQueue.class, "A ticket's receiver");
    private @Nullable Duration maxWait;
    private boolean adaptiveDepth;
    private boolean ticking;
    private long arrivals;
    private long grantedAtNanos;
    private volatile int waiting;
    private volatile boolean overloaded;
    private volatile boolean closed;

    /**
     * @param size the most that may wait; null to adapt it
     * @param maxWait the longest that anyone waits; null to adapt it
     */
    public WaitQueue(Limiter limiter, @Nullable Integer size, @Nullable Duration maxWait, Time time) {
        this.limiter = limiter;
        this.time = time;
        this.grantedAtNanos = time.nanos();
        this.lanes = new Lanes(limiter);
        setBounds(size, maxWait);
    }

    private void setBounds(@Nullable Integer size, @Nullable Duration maxWait) {
        boolean noWait = maxWait != null && maxWait.isZero();
        this.maxWait = maxWait;
        this.adaptiveDepth = size == null && !noWait;
        lanes.resize(noWait ? 0 : requireNonNullElse(size, ADAPTIVE_BOUND), adaptiveDepth);
    }

    /** Takes new bounds, as the constructor does. Free slots are granted, and whoever then no longer fits is evicted. */
    public void resize(@Nullable Integer size, @Nullable Duration maxWait) {
        change(notices -> setBounds(size, maxWait));
    }

    /** A release does this by itself. Call it when the limit has been replaced. */
    public void grantFreeSlots() {
        change(notices -> {});
    }

    /**
     * Grants a slot, refuses, or returns a ticket.
     *
     * @param kind see {@link Limiter#tryAcquire}
     */
    public Admission acquire(RequestContext request, int kind, Applicant applicant) {
        boolean adapting = limiter.isAdapting();
        if (waiting == 0 && !overloaded && !closed && !adapting) {
            Call slot = limiter.tryAcquire(kind);
            if (slot != null) {
                return applicant.onGranted(slot, 0);
            }
        }
        return acquireInTurn(request, kind, applicant, adapting);
    }

    private Admission acquireInTurn(RequestContext request, int kind, Applicant applicant, boolean adapting) {
        ThreadUse threads = applicant.threads();
        if (adapting && limiter.isStalled(kind, threads == null ? Integer.MAX_VALUE : threads.affordableHangs())) {
            return applicant.onRefused(Reason.ROUTE_STALLED);
        }
        String tenant = applicant.tenant();
        Queue<Runnable> notices = new ArrayDeque<>();
        Waiter waiter;
        Call slot;
        Reason refusal;
        lock.lock();
        try {
            long now = time.nanos();
            waiter =
                    new Waiter(this, applicant, request, kind, lanes.rank(request, tenant, kind, now), arrivals++, now);
            slot = closed || lanes.size() > 0 ? null : tryTakeSlot(waiter);
            refusal = closed ? Reason.SHUTTING_DOWN : slot == null ? join(waiter, threads, notices) : null;
            settle(notices);
        } finally {
            lock.unlock();
        }
        Notices.run(notices);
        if (slot != null) {
            return applicant.onGranted(slot, 0);
        }
        return refusal == null ? waiter : applicant.onRefused(refusal);
    }

    public void release(Call slot, Outcome outcome) {
        limiter.release(slot, outcome);
        if (waiting > 0) {
            grantFreeSlots();
        }
    }

    public int waiting() {
        return waiting;
    }

    /** Refuses everyone who waits now or comes later. */
    public void close() {
        closed = true;
        change(notices -> {
            for (Waiter waiter = lanes.leastValuable(); waiter != null; waiter = lanes.leastValuable()) {
                refuse(waiter, Reason.SHUTTING_DOWN, notices);
            }
        });
    }

    boolean withdraw(Waiter waiter) {
        lock.lock();
        try {
            return leave(waiter);
        } finally {
            lock.unlock();
        }
    }

    void onReceiverFault(Throwable fault) {
        faults.report(fault);
    }

    /** Returns why the newcomer cannot wait, or null if it now does. */
    private @Nullable Reason join(Waiter newcomer, @Nullable ThreadUse threads, Queue<Runnable> notices) {
        long now = newcomer.sinceNanos();
        lanes.update(now);
        long usefulNanos = usefulWaitNanos(newcomer);
        if (usefulNanos <= 0) {
            return Reason.DEADLINE_EXPIRED;
        }
        if (lanes.size() >= lanes.capacity(newcomer.rank()) || (threads != null && mustSpare(threads, newcomer))) {
            Waiter victim = lanes.leastValuable();
            if (victim == null || victim.rank() <= newcomer.rank()) {
                lanes.onTurnedAway(newcomer.rank(), now);
                return Reason.QUEUE_FULL;
            }
            evict(victim, notices);
        }
        lanes.add(newcomer, now);
        armTimer(newcomer);
        waiting = lanes.size();
        return null;
    }

    /**
     * Waiters that took the last threads would leave critical requests and probes to wait unseen. But an experiment may only
     * be riding out a pause, and then a moment in the container's queue is better than a refusal. Work that is marked as less important gets no such doubt in a surge.
     */
    private boolean mustSpare(ThreadUse threads, Waiter newcomer) {
        if (!threads.isShort() || (threads.assumed() && !adaptiveDepth)) {
            return false;
        }
        if (!limiter.isAdapting()) {
            return !threads.assumed();
        }
        return overloaded
                || limiter.isSwamped(lanes.size())
                || (Lanes.isBelowNormal(newcomer.rank()) && limiter.isInDemand(lanes.size()));
    }

    /** Past this wait, not even the fastest call of its kind could meet the deadline. */
    private long usefulWaitNanos(Waiter waiter) {
        Deadline deadline = waiter.deadline();
        return deadline.isFinite() ? deadline.remainingNanos() - limiter.fastestNanos(waiter.kind()) : Long.MAX_VALUE;
    }

    /** The adaptive wait is looked up again when it runs out, since the service may have turned out to be slower. */
    private void armTimer(Waiter waiter) {
        long nanos = Math.min(usefulWaitNanos(waiter), allowedWaitNanos(waiter));
        waiter.setTimer(time.schedule(nanos, () -> change(notices -> onTimer(waiter, notices))));
    }

    /** A queue that moves, and has refused nobody of this rank, will probably reach the waiter. That earns it more time. */
    private long allowedWaitNanos(Waiter waiter) {
        long waitedNanos = time.nanos() - waiter.sinceNanos();
        if (maxWait != null) {
            return Durations.clampedNanos(maxWait) - waitedNanos;
        }
        long patienceNanos = limiter.patienceNanos();
        long movingNanos = lanes.isOverloaded(waiter.rank()) ? 0 : grantedAtNanos - waiter.sinceNanos();
        return patienceNanos + Math.max(0, Math.min(movingNanos, (MOST_PATIENCES - 1) * patienceNanos)) - waitedNanos;
    }

    private void onTimer(Waiter waiter, Queue<Runnable> notices) {
        if (!lanes.contains(waiter)) {
            return;
        }
        if (usefulWaitNanos(waiter) <= 0) {
            refuse(waiter, Reason.DEADLINE_EXPIRED, notices);
        } else if (allowedWaitNanos(waiter) <= 0) {
            refuse(waiter, Reason.QUEUE_TIMEOUT, notices);
            if (limiter.isProven()) {
                lanes.onLastingOverload(waiter.rank(), time.nanos());
            } else {
                lanes.onRefusal(waiter.rank(), time.nanos());
            }
        } else {
            armTimer(waiter);
        }
    }

    private void change(Consumer<Queue<Runnable>> change) {
        Queue<Runnable> notices = new ArrayDeque<>();
        lock.lock();
        try {
            change.accept(notices);
            settle(notices);
        } finally {
            lock.unlock();
        }
        Notices.run(notices);
    }

    /** Hands out every free slot, then evicts whoever no longer fits. */
    private void settle(Queue<Runnable> notices) {
        for (Waiter next = lanes.mostValuable(); next != null; next = lanes.mostValuable()) {
            if (next.deadline().isExpired()) {
                refuse(next, Reason.DEADLINE_EXPIRED, notices);
            } else if (!tryGrant(next, notices)) {
                break;
            }
        }
        lanes.update(time.nanos());
        for (Waiter last = lanes.leastValuable();
                last != null && lanes.size() > lanes.capacity(last.rank());
                last = lanes.leastValuable()) {
            evict(last, notices);
        }
        if (lanes.size() > 0 && limiter.isAdapting() && !ticking) {
            // If nothing ends and every thread is waiting, no other event would let the limit move.
            ticking = true;
            time.schedule(TICK_NANOS, () -> change(unused -> ticking = false));
        }
        if (overloaded != lanes.isOverloaded()) {
            overloaded = !overloaded;
            limiter.onShedding(overloaded);
        }
    }

    private @Nullable Call tryTakeSlot(Waiter waiter) {
        Call slot = limiter.tryAcquire(waiter.kind());
        if (slot != null) {
            grantedAtNanos = time.nanos();
            lanes.onGrant(waiter.rank(), lanes.size() > 0 ? 0 : limiter.idleness());
        }
        return slot;
    }

    private boolean tryGrant(Waiter waiter, Queue<Runnable> notices) {
        Call slot = tryTakeSlot(waiter);
        if (slot == null) {
            return false;
        }
        leave(waiter);

        notices.add(() -> waiter.grant(slot, time.nanos()));
        return true;
    }

    private void evict(Waiter waiter, Queue<Runnable> notices) {
        refuse(waiter, Reason.EVICTED, notices);
        lanes.onRefusal(waiter.rank(), time.nanos());
    }

    private void refuse(Waiter waiter, Reason reason, Queue<Runnable> notices) {
        leave(waiter);
        notices.add(() -> waiter.refuse(reason));
    }

    private boolean leave(Waiter waiter) {
        boolean left = lanes.remove(waiter, time.nanos());
        waiter.setTimer(null);
        waiting = lanes.size();
        return left;
    }
}
