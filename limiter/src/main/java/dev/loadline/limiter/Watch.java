package dev.loadline.limiter;

import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Learns what is usual while no limit applies, and says when an experiment is called for. It only raises suspicion:
 * a dependency that got slower looks the same from here as a queue that is building.
 */
final class Watch {
    private static final int BLOCK = 16;
    private static final double LATE_RATIO = 1.5;
    private static final int LATE_STREAK = 10;
    private static final int MOST_TIMED = 4096;

    /** Beyond this factor over the usual concurrency, waiting for latency to tell would let too many in. */
    private static final double SURGE = 3;

    private static final int LEAST_SURGE = 16;

    enum Suspicion {
        LATE("calls are piling up and running late"),
        SURGE("far more calls are running than have been seen to fit"),
        BACKLOG("a backlog fills every slot"),
        TIMEOUTS("most calls are timing out"),
        PINNED("concurrency is pinned, as by a full thread pool");

        final String text;

        Suspicion(String text) {
            this.text = text;
        }
    }

    private record Due(long nanos, Call call) {}

    private final Cohort cohort = new Cohort();
    private final Queue<Due> dues = new PriorityQueue<>((a, b) -> Long.signum(a.nanos - b.nanos));
    private final Usual concurrency = new Usual();
    private final Moments latency = new Moments();
    private final Moments variability = new Moments();
    private Measurement block = new Measurement();
    /** As {@link Kind#lateness}, over all kinds. */
    private int lateness;

    private double cleared;
    private int pinnedBlocks;
    private double testedPin;

    /** Over calls of all kinds. */
    long usualNanos() {
        return Math.max(Kind.HARMLESS_NANOS, (long) latency.mean());
    }

    double usualConcurrency() {
        return concurrency.mean();
    }

    /** Whether what is usual was learned over many turnovers, and so is probably free of queueing. */
    boolean isSettled() {
        Moments usual = concurrency.moments();
        return usual.count() > 64 + 16 * usual.mean() && pinnedBlocks == 0;
    }

    /** The standard error of the usual latency, relative to it. */
    double usualError() {
        return Math.hypot(
                isSettled() ? 0.02 : 0.2,
                Math.sqrt(variability.mean() / Math.max(1, concurrency.moments().count())));
    }

    /** The calls that raised the suspicion. */
    Cohort takeSuspects(int inFlight) {
        dues.forEach(due -> due.call.kind().lateness = 0);
        dues.clear();
        lateness = 0;
        block = new Measurement();
        return cohort.takeNewest(Math.max(BLOCK / 2, Math.min(16 * BLOCK, inFlight / 4)));
    }

    /** An experiment has shown that this many calls at once do no harm. */
    void onCleared(double level) {
        cleared = level;
    }

    /** The experiment is over, and these calls ran with no limit in their way. They may show that the service has changed. */
    void resume(Measurement calm, long nowNanos) {
        if (calm.count() > 0 && Math.abs(calm.slowdown()) > Math.log(1.2) + 2 * calm.error()) {
            calm.teachLatency(nowNanos, BLOCK / 2.0);
        }
        if (calm.concurrency().mean()
                > concurrency.mean() + 2 * concurrency.moments().deviation()) {
            concurrency.moments().fade(BLOCK);
        }
        calm.teachConcurrency(concurrency, nowNanos);
    }

    void onStart(Call call) {
        cohort.add(call);
        Kind kind = call.kind();
        if (kind.isKnown() && (kind.usual.moments().count() >= 2 * BLOCK || isSettled()) && dues.size() < MOST_TIMED) {
            dues.add(new Due(call.startNanos() + kind.lateNanos(), call));
        }
    }

    void onEnd(Call call) {
        cohort.onEnd(call);
    }

    @Nullable
    Suspicion check(long nowNanos, int inFlight) {
        if (hasLateStreak(nowNanos) && isCrowd(inFlight)) {
            return Suspicion.LATE;
        }
        if (isSurge(inFlight)) {
            return Suspicion.SURGE;
        }
        while (cohort.measureNext(block, nowNanos) != null) {
            if (block.count() >= BLOCK * (1 + Math.min(7, Math.floor(variability.mean())))) {
                Suspicion suspicion = judgeBlock(nowNanos, inFlight);
                block = new Measurement();
                if (suspicion != null) {
                    return suspicion;
                }
            }
        }
        return null;
    }

    /** The quick test. Each call is judged when it falls due, ended or not, so no slow call has to end first. */
    private boolean hasLateStreak(long nowNanos) {
        boolean streak = false;
        while (!dues.isEmpty() && dues.element().nanos - nowNanos < 0) {
            Due due = dues.remove();
            Kind kind = due.call.kind();
            boolean late = due.call.outcome() == null || due.call.endNanos() - due.nanos > 0;
            kind.lateness = Math.max(0, Math.min(LATE_STREAK, kind.lateness + (late ? 1 : -2)));
            lateness = Math.max(0, Math.min(2 * LATE_STREAK, lateness + (late ? 1 : -2)));
            streak |= (kind.lateness == LATE_STREAK || lateness == 2 * LATE_STREAK) && !due.call.isAside();
        }
        return streak;
    }

    /** The thorough test, which also sees a slowdown that only a minority of calls suffer. */
    private @Nullable Suspicion judgeBlock(long nowNanos, int inFlight) {
        if (block.failedShare() > 0.5 && inFlight > 1) {
            return Suspicion.TIMEOUTS;
        }
        double slowdown = block.slowdown();
        if (slowdown > Math.max(Math.log(LATE_RATIO), 3.5 * Math.hypot(block.error(), block.usualError()))
                && block.addedNanos() > Kind.HARMLESS_NANOS
                && isCrowd(inFlight)) {
            return Suspicion.LATE;
        }
        latency.add(block.meanNanos(), 32);
        variability.add(block.count() * block.error() * block.error(), 32);
        // A slow start must not become the baseline, so a clear improvement is believed quickly.
        boolean recovered = -slowdown > Math.max(Math.log(2), 3.5 * block.error());
        block.teachLatency(nowNanos, recovered ? BLOCK : Double.POSITIVE_INFINITY);
        block.teachConcurrency(concurrency, nowNanos);
        return isNewlyPinned() ? Suspicion.PINNED : null;
    }

    /**
     * Beyond both Poisson noise and the swings that this service usually has. A steady climb would pass for a swing,
     * so those count only up to what a busy but healthy queue can reach.
     */
    boolean isCrowd(int inFlight) {
        Moments usual = concurrency.moments();
        double longestSwing = 40 * (1 + variability.mean());
        double swing =
                isSettled() ? Math.min((5 + 3 * variability.mean()) * usual.deviation(), longestSwing) : longestSwing;
        return usual.count() > 0 && inFlight > usual.mean() + Math.max(4 * Math.sqrt(usual.mean()), swing);
    }

    /** A service whose latency varies much takes longer to test, and has less to lose from a crowd. */
    private boolean isSurge(int inFlight) {
        double room = (1 + 4 * variability.mean()) * Math.max(SURGE * concurrency.mean(), LEAST_SURGE);
        return inFlight > Math.max(room, 2 * cleared) && isSettled() && isCrowd(inFlight);
    }

    /**
     * Behind a full thread pool concurrency cannot rise, so a service that starts out overloaded never gets worse than
     * its usual. The sign is a concurrency far steadier than arrivals are. Each such level is tested once.
     */
    private boolean isNewlyPinned() {
        double level = block.concurrency().mean();
        boolean pinned = level >= 8 && block.concurrency().variance() < 1 && block.meanNanos() > Kind.HARMLESS_NANOS;
        pinnedBlocks = pinned ? pinnedBlocks + 1 : 0;
        if (pinnedBlocks < 4 || Math.abs(level - testedPin) < level / 4) {
            return false;
        }
        testedPin = level;
        return true;
    }
}
