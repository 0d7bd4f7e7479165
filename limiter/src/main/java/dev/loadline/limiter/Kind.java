package dev.loadline.limiter;

import java.util.concurrent.TimeUnit;

/** Calls that do the same work. Latency is only ever compared within a kind, so that a change of mix is no slowdown. */
final class Kind {
    /** Less added delay than this is scheduling jitter, and harms nobody. */
    static final long HARMLESS_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final int MEMORY_CALLS = 128;
    private static final int ENOUGH_CALLS = 8;

    /** The latency that the adaptive limit measures against. */
    final Usual usual = new Usual();

    /** Rises with each late call, and falls faster with each timely one. */
    int lateness;

    int seen;

    // Kept by Stalls.
    int running;
    int aside;
    boolean stalled;
    long silentSinceNanos;
    long triedAtNanos;

    private final Moments recent = new Moments();
    private double fastest;

    void onEnd(double nanos) {
        recent.add(nanos, MEMORY_CALLS);
        fastest = recent.count() == 1 ? nanos : Math.min(nanos, fastest + (nanos - fastest) / 256);
    }

    void forget() {
        usual.moments().fade(0);
        recent.fade(0);
    }

    boolean isKnown() {
        return usual.moments().count() >= ENOUGH_CALLS;
    }

    /** The age at which a call is late: most calls have usually ended by then. */
    long lateNanos() {
        double margin =
                Math.min(usual.mean() / 2, usual.mean() / 4 + usual.moments().deviation());
        return (long) (usual.mean() + Math.max(margin, (double) HARMLESS_NANOS));
    }

    /** Zero if unknown. */
    double recentNanos() {
        return recent.mean();
    }

    /** About the least that a call needs; zero if unknown. */
    long fastestNanos() {
        return recent.count() < ENOUGH_CALLS ? 0 : (long) fastest;
    }

    /** The age beyond which a call is an outlier. */
    long outlierNanos() {
        return recent.count() < ENOUGH_CALLS
                ? Math.max(TimeUnit.SECONDS.toNanos(1), 4 * (long) recent.mean())
                : (long) (recent.mean() + Math.max(recent.mean(), 4 * recent.deviation()));
    }
}
