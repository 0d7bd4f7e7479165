package dev.loadline.limiter;

import java.util.Arrays;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Learns what is usual while no limit applies, and says when an experiment is called for. It only raises suspicion:
 * a dependency that got slower looks the same from here as a queue that is building.
 */
final class Watch {
    /** Calls per comparison of means, and the fewest that make a kind's usual latency known. */
    private static final int BLOCK = 16;

    private static final double LATE_RATIO = 1.5;
    private static final int LATE_STREAK = 12;
    private static final int MOST_TIMED = 4096;

    /** Less added delay than this is scheduling jitter, and harms nobody. */
    private static final long HARMLESS_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final double MEMORY_NANOS = 30e9;
    private static final double LEAST_MEMORY_CALLS = 512;

    private final Cohort cohort;
    private final Queue<Due> dues = new PriorityQueue<>((a, b) -> Long.signum(a.nanos - b.nanos));
    private final int[] lateness = new int[Call.KINDS];
    private Measurement usual = new Measurement();
    private Measurement block = new Measurement();
    private long mergedAtNanos;
    private double usualNoise;
    private int pinnedBlocks;
    private double testedPin;

    private record Due(long nanos, Call call) {}

    Watch(Cohort cohort) {
        this.cohort = cohort;
    }

    Measurement usual() {
        return usual;
    }

    /** Where the knee is if all the latency beyond the usual is queueing: throughput times the usual latency. */
    double predictKnee(Measurement crowded) {
        return crowded.concurrency() / Math.exp(crowded.changeFrom(usual).size());
    }

    /** Whether what is usual was learned on a settled service, and so is probably free of queueing. */
    boolean hadRoom() {
        return usual.count() > 8 * usual.concurrency() && pinnedBlocks == 0;
    }

    /** Starts watching again after an experiment, which may have shown that something else is now usual. */
    void resume(@Nullable Measurement newUsual, long nowNanos) {
        if (newUsual != null) {
            usual = newUsual;
        }
        cohort.keepNewest(0);
        dues.clear();
        Arrays.fill(lateness, 0);
        block = new Measurement();
        mergedAtNanos = nowNanos;
    }

    void onStart(Call call) {
        cohort.add(call);
        if (usual.count(call.kind()) >= BLOCK && dues.size() < MOST_TIMED) {
            double mean = usual.meanNanos(call.kind());
            dues.add(new Due(call.startNanos() + (long) Math.max(LATE_RATIO * mean, mean + HARMLESS_NANOS), call));
        }
    }

    /** What looks wrong, if anything does. The cohort is then left with the latest calls: the suspects. */
    @Nullable
    String check(long nowNanos, int inFlight) {
        String suspicion = findSuspicion(nowNanos, inFlight);
        if (suspicion != null) {
            cohort.keepNewest(Math.max(BLOCK, Math.min(16 * BLOCK, inFlight / 4)));
        }
        return suspicion;
    }

    private @Nullable String findSuspicion(long nowNanos, int inFlight) {
        if (hasLateStreak(nowNanos) && isCrowd(inFlight)) {
            return "calls are piling up and running late";
        }
        while (cohort.measureNext(block, nowNanos, PATIENCE_NANOS, usual)) {
            if (block.count() >= BLOCK * (1 + Math.min(7, Math.floor(usualNoise)))) {
                String suspicion = judgeBlock(nowNanos, inFlight);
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
            int kind = due.call.kind();
            boolean late = due.call.outcome() == null || due.call.endNanos() - due.nanos > 0;
            lateness[kind] = Math.max(0, Math.min(LATE_STREAK, lateness[kind] + (late ? 1 : -2)));
            streak |= lateness[kind] == LATE_STREAK;
        }
        return streak;
    }

    /** The thorough test, which also sees a slowdown that only a minority of calls suffer. */
    private @Nullable String judgeBlock(long nowNanos, int inFlight) {
        if (block.failedShare() > 0.5 && inFlight > 1) {
            return "most calls are timing out";
        }
        Measurement.Change change = block.changeFrom(usual);
        if (change.isRiseBeyond(LATE_RATIO)
                && block.meanNanos() > usual.meanNanos() + HARMLESS_NANOS
                && isCrowd(inFlight)) {
            return "latency rose with the number of calls";
        }
        // A slow start must not become the baseline, so a clear improvement is believed quickly.
        double keep = change.isFallBeyond(2)
                ? 0.5
                : Math.max(Math.exp((mergedAtNanos - nowNanos) / MEMORY_NANOS), 1 - block.count() / LEAST_MEMORY_CALLS);
        usual.merge(block, Math.min(1, keep));
        usualNoise = Math.pow(usual.noise(), 2);
        mergedAtNanos = nowNanos;
        return isNewlyPinned() ? "concurrency is pinned, as by a full thread pool" : null;
    }

    /** Beyond both Poisson noise and the swings that this service usually has. */
    private boolean isCrowd(int inFlight) {
        double mean = usual.concurrency();
        double poisson = Math.sqrt(mean);
        return inFlight > mean + Math.max(3 * poisson, Math.min(mean, 3 * Math.sqrt(usual.concurrencyVariance())));
    }

    /**
     * Behind a full thread pool concurrency cannot rise, so a service that starts out overloaded never gets worse than
     * its usual. The sign is a concurrency far steadier than arrivals are. Each such level is tested once.
     */
    private boolean isNewlyPinned() {
        double level = block.concurrency();
        boolean pinned = level >= 8 && block.concurrencyVariance() < 1 && block.meanNanos() > HARMLESS_NANOS;
        pinnedBlocks = pinned ? pinnedBlocks + 1 : 0;
        if (pinnedBlocks < 4 || Math.abs(level - testedPin) < level / 4) {
            return false;
        }
        testedPin = level;
        return true;
    }
}
