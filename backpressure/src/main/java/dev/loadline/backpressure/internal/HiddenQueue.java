package dev.loadline.backpressure.internal;

import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import dev.loadline.limiter.Limiter;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Drains a queue that stands in front of the gate, in a container's executor or an event loop. Short work that only needs
 * a processor waits there and never raises the number in flight, so no limit can see it. Thread-safe.
 *
 * <p>A queue stands if even its shortest wait stays long, and is not shrinking, for longer than a collector pause would
 * explain. From then on a request that has waited too long for its priority is refused, which is quick and so drains it.
 */
public final class HiddenQueue {
    private static final long TARGET_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** The target once the queue stands. Any more, and runnable workers starve the thread that accepts connections. */
    private static final long DRAINED_NANOS = TARGET_NANOS / 4;

    /** Scheduling alone makes about this many wait too long. */
    private static final double CALM_SHARE = 0.03;

    private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int STANDING_INTERVALS = 4;
    private static final int STANDING_TARGETS = 3;
    private static final long CALM_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Limiter limiter;
    private final Time time;
    private final Tallies tenants = new Tallies();
    private final ReentrantLock lock = new ReentrantLock();

    /** False while there is nothing to keep track of, so that short waits pass without the lock. */
    private volatile boolean watching;

    private boolean standing;
    private int arrivals;
    private int refusals;
    private long intervalStartNanos;
    private long firstArrivalNanos;
    private long shortestNanos;
    private long previousShortestNanos;
    private int longIntervals;

    public HiddenQueue(Limiter limiter, Time time) {
        this.limiter = limiter;
        this.time = time;
    }

    /** Takes note of a request's wait, and returns whether to refuse it. */
    public boolean refuses(RequestContext request, long waitedNanos, Applicant applicant) {
        if (!watching && waitedNanos < STANDING_TARGETS * TARGET_NANOS) {
            return false;
        }
        lock.lock();
        try {
            long nowNanos = time.nanos();
            long serviceNanos = limiter.meanNanos();
            if (!standing) {
                watch(waitedNanos, Math.max(TARGET_NANOS, serviceNanos / 2), nowNanos);
            } else if (nowNanos - intervalStartNanos > CALM_NANOS) {
                standing = refusals > CALM_SHARE * arrivals && nowNanos - intervalStartNanos < 2 * CALM_NANOS;
                watching = standing;
                startInterval(waitedNanos, nowNanos);
            }
            boolean greedy = watching && tenants.add((int) Fairness.mix(Objects.hashCode(applicant.tenant())), 1);
            boolean refused = standing
                    && (double) waitedNanos
                            > Math.max(DRAINED_NANOS, serviceNanos / 2) * tolerance(request) / (greedy ? 4 : 1);
            arrivals++;
            refusals += refused ? 1 : 0;
            return refused;
        } finally {
            lock.unlock();
        }
    }

    private void watch(long waitedNanos, long targetNanos, long nowNanos) {
        // An experiment's waiters hold threads. The queue that they cause proves nothing.
        if (waitedNanos < STANDING_TARGETS * targetNanos || !limiter.isProven()) {
            watching = false;
        } else if (!watching) {
            watching = true;
            longIntervals = 0;
            previousShortestNanos = 0;
            startInterval(waitedNanos, nowNanos);
        } else if (nowNanos - intervalStartNanos < INTERVAL_NANOS) {
            shortestNanos = Math.min(shortestNanos, waitedNanos);
        } else {
            boolean shrinking = shortestNanos <= previousShortestNanos - INTERVAL_NANOS / 20;
            // The waits of one burst grow as fast as time passes, though its queue is emptying.
            boolean burst =
                    waitedNanos < CALM_NANOS && nowNanos - waitedNanos - firstArrivalNanos < INTERVAL_NANOS / 20;
            longIntervals = shrinking || burst ? 0 : longIntervals + 1;
            standing = longIntervals == STANDING_INTERVALS;

            previousShortestNanos = shortestNanos;
            startInterval(waitedNanos, nowNanos);
        }
    }

    private void startInterval(long waitedNanos, long nowNanos) {
        arrivals = 0;
        refusals = 0;
        intervalStartNanos = nowNanos;
        firstArrivalNanos = nowNanos - waitedNanos;
        shortestNanos = waitedNanos;
    }

    /** In targets. Critical work is never refused here: it has done its waiting, and the rest make room for it. */
    private static double tolerance(RequestContext request) {
        double ofPriority = switch (request.priority()) {
            case CRITICAL -> Double.POSITIVE_INFINITY;
            case NORMAL -> 2;
            case LOW -> 1;
            case BACKGROUND -> 0.5;
        };
        return request.attempt() > 1 ? 0.75 * ofPriority : ofPriority;
    }
}
