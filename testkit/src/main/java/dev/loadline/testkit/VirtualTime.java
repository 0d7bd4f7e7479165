package dev.loadline.testkit;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Time;
import java.time.Duration;
import java.util.Comparator;
import java.util.TreeSet;

/** Time that moves only when told to, running due tasks in order on the calling thread. Not thread-safe. */
public final class VirtualTime implements Time {
    /** A second before the counter wraps, so that every test also checks that readings are only subtracted. */
    private static final long ORIGIN = Long.MAX_VALUE - 1_000_000_000L;

    private final TreeSet<Task> tasks =
            new TreeSet<>(Comparator.comparingLong(Task::dueNanos).thenComparingLong(Task::order));
    private long elapsedNanos;
    private long scheduled;

    @Override
    public long nanos() {
        return ORIGIN + elapsedNanos;
    }

    @Override
    public Timer schedule(long delayNanos, Runnable action) {
        Task task = new Task(elapsedNanos + Math.max(0, delayNanos), scheduled++, action);
        tasks.add(task);
        return () -> tasks.remove(task);
    }

    public void advance(Duration duration) {
        long endNanos = elapsedNanos + duration.toNanos();
        while (!tasks.isEmpty() && tasks.first().dueNanos() <= endNanos) {
            Task task = requireNonNull(tasks.pollFirst());
            elapsedNanos = task.dueNanos();
            task.action().run();
        }
        elapsedNanos = endNanos;
    }

    public Duration elapsed() {
        return Duration.ofNanos(elapsedNanos);
    }

    public int pendingTasks() {
        return tasks.size();
    }

    private record Task(long dueNanos, long order, Runnable action) {}
}
