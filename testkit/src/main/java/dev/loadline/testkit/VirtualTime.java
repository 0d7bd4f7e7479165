package dev.loadline.testkit;

import static dev.loadline.core.internal.Locks.locked;

import dev.loadline.core.Time;
import java.time.Duration;
import java.util.TreeSet;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Time that moves only when told to, running due tasks in order on that thread. Others may read it and schedule. */
public final class VirtualTime implements Time {
    /** A second before the counter wraps, so that every test also checks that readings are only subtracted. */
    private static final long ORIGIN = Long.MAX_VALUE - 1_000_000_000L;

    private final ReentrantLock lock = new ReentrantLock();
    private final TreeSet<Task> tasks = new TreeSet<>();
    private volatile long elapsedNanos;
    private long scheduled;
    private LongSupplier processorNanos = () -> 0;

    @Override
    public long nanos() {
        return ORIGIN + elapsedNanos;
    }

    @Override
    public long processorNanos() {
        return processorNanos.getAsLong();
    }

    /** Without this, the processors are idle. */
    public void processorNanos(LongSupplier clock) {
        processorNanos = clock;
    }

    @Override
    public Timer schedule(long delayNanos, Runnable action) {
        return locked(lock, () -> {
            Task task = new Task(elapsedNanos + Math.max(0, delayNanos), scheduled++, action);
            tasks.add(task);
            return () -> locked(lock, () -> tasks.remove(task));
        });
    }

    public void advance(Duration duration) {
        long endNanos = elapsedNanos + duration.toNanos();
        while (true) {
            Task task = locked(lock, () -> takeDue(endNanos));
            if (task == null) {
                return;
            }
            task.action().run();
        }
    }

    private @Nullable Task takeDue(long endNanos) {
        Task task = !tasks.isEmpty() && tasks.first().dueNanos() <= endNanos ? tasks.pollFirst() : null;
        elapsedNanos = task == null ? endNanos : task.dueNanos();
        return task;
    }

    public Duration elapsed() {
        return Duration.ofNanos(elapsedNanos);
    }

    public int pendingTasks() {
        return locked(lock, tasks::size);
    }

    private record Task(long dueNanos, long order, Runnable action) implements Comparable<Task> {
        @Override
        public int compareTo(Task other) {
            return dueNanos == other.dueNanos
                    ? Long.compare(order, other.order)
                    : Long.compare(dueNanos, other.dueNanos);
        }
    }
}
