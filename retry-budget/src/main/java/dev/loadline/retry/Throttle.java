package dev.loadline.retry;

import dev.loadline.core.Priority;
import dev.loadline.core.Time;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.DoubleSupplier;

/**
 * Sends a shedding destination at most about twice what it accepts, as in "Handling Overload" in Google's SRE book. The
 * allowance goes to the highest priorities first, and critical calls always pass. Thread-safe.
 */
final class Throttle {
    private static final double MEMORY_NANOS = 2e9;
    private static final double FREE_CALLS = 10;

    /** Without these, a destination that sheds a fixed share would end up getting nothing. */
    private static final double LEAST_PASSING = 0.1;

    private static final int SILENT_CALLS = 20;
    private static final long SILENT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Time time;
    private final DoubleSupplier random;
    private final ReentrantLock lock = new ReentrantLock();

    /** Calls count when they end. Counted as they start, a surge would look like shedding. */
    private final Map<Priority, Double> demand = new EnumMap<>(Priority.class);

    private double accepted;
    private double shed;
    private long fadedAtNanos;
    private int shedInARow;
    private long shedSinceNanos;

    /** False while nothing has been shed lately. Nothing is counted then. */
    private volatile boolean active;

    Throttle(Time time, DoubleSupplier random) {
        this.time = time;
        this.random = random;
        this.fadedAtNanos = time.nanos();
    }

    boolean isActive() {
        return active;
    }

    boolean refuses(Priority priority) {
        if (!active || priority == Priority.CRITICAL) {
            return false;
        }
        lock.lock();
        try {
            fade();
            double allowance = 2 * accepted + FREE_CALLS;
            for (Map.Entry<Priority, Double> entry : demand.entrySet()) {
                allowance -= entry.getKey().isAbove(priority) ? entry.getValue() : 0;
            }
            boolean refused = random.getAsDouble()
                    >= Math.max(LEAST_PASSING, allowance / (demand.getOrDefault(priority, 0.0) + 1));
            if (refused) {
                demand.merge(priority, 1.0, Double::sum);
            }
            return refused;
        } finally {
            lock.unlock();
        }
    }

    void onAccepted(Priority priority) {
        if (!active) {
            return;
        }
        lock.lock();
        try {
            count(priority);
            accepted++;
            shedInARow = 0;
        } finally {
            lock.unlock();
        }
    }

    /** Returns whether the destination has stopped serving altogether. */
    boolean onShed(Priority priority) {
        lock.lock();
        try {
            count(priority);
            shed++;
            active = true;
            shedSinceNanos = shedInARow == 0 ? fadedAtNanos : shedSinceNanos;
            shedInARow = Math.min(SILENT_CALLS, shedInARow + 1);
            return shedInARow == SILENT_CALLS && fadedAtNanos - shedSinceNanos >= SILENT_NANOS;
        } finally {
            lock.unlock();
        }
    }

    private void count(Priority priority) {
        fade();
        demand.merge(priority, 1.0, Double::sum);
    }

    private void fade() {
        long nowNanos = time.nanos();
        double kept = Math.exp((double) (fadedAtNanos - nowNanos) / MEMORY_NANOS);
        fadedAtNanos = nowNanos;
        demand.replaceAll((priority, calls) -> calls * kept);
        accepted *= kept;
        shed *= kept;
        // Only an acceptance may end it, or a row of refusals could span a time when acceptances went unseen.
        active &= shed > 0.5 || shedInARow > 0;
    }
}
