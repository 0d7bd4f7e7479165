package dev.loadline.core.internal;

import dev.loadline.core.Time;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Timers for timeouts, which are nearly always cancelled. Scheduling one would cost more than all the rest of a call. So each
 * of a few slots keeps one real timer, and when that rings, it looks at whichever alarm is in the slot by then. Thread-safe.
 */
public final class Alarms {
    private static final int SLOTS = 64;

    private final Time time;
    private final Slot[] slots = new Slot[SLOTS];

    public Alarms(Time time) {
        this.time = time;
        Arrays.setAll(slots, unused -> new Slot());
    }

    /** {@code dueNanos} is a reading of {@link Time#nanos()}. The task may block. */
    public Time.Timer set(long dueNanos, Runnable task) {
        Slot slot = slots[System.identityHashCode(Thread.currentThread()) & (SLOTS - 1)];
        Alarm alarm = new Alarm(slot, dueNanos, task);
        if (!slot.compareAndSet(null, alarm)) {
            return time.scheduleAside(dueNanos - time.nanos(), task);
        }
        slot.ringBy(dueNanos);
        return alarm;
    }

    /** Cancels the real timers that no alarm needs any more, and then has {@link Time#tidy()} end their threads. */
    public void tidy() {
        for (Slot slot : slots) {
            slot.tidy();
        }
        time.tidy();
    }

    private record Ring(long dueNanos, Time.Timer timer) {}

    private record Alarm(Slot slot, long dueNanos, Runnable task) implements Time.Timer {
        @Override
        public void cancel() {
            slot.compareAndSet(this, null);
        }
    }

    /** An alarm is stored and then the ring read; a ring is cleared and then the alarm read. So one always sees the other. */
    @SuppressWarnings("serial") // Never serialized.
    private final class Slot extends AtomicReference<@Nullable Alarm> {
        private final ReentrantLock lock = new ReentrantLock();
        private volatile @Nullable Ring ring;

        void ringBy(long dueNanos) {
            Ring next = ring;
            if (next != null && next.dueNanos() - dueNanos <= 0) {
                return;
            }
            lock.lock();
            try {
                next = ring;
                if (next == null || next.dueNanos() - dueNanos > 0) {
                    if (next != null) {
                        next.timer().cancel();
                    }
                    ring = new Ring(dueNanos, time.scheduleAside(dueNanos - time.nanos(), this::onRing));
                }
            } finally {
                lock.unlock();
            }
        }

        void tidy() {
            Ring next = ring;
            if (next != null && get() == null) {
                next.timer().cancel();
                onRing();
            }
        }

        private void onRing() {
            lock.lock();
            try {
                ring = null;
            } finally {
                lock.unlock();
            }
            Alarm alarm = get();
            if (alarm == null) {
                return;
            }
            if (alarm.dueNanos() - time.nanos() > 0) {
                ringBy(alarm.dueNanos());
            } else if (compareAndSet(alarm, null)) {
                alarm.task().run();
            }
        }
    }
}
