package dev.loadline.limiter;

import dev.loadline.core.Outcome;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Finds calls that have stopped ending while others go on, as when one route's dependency hangs or an upload stalls. They
 * use nothing that the others need, so they are set aside: the limit neither counts nor measures them. If a whole kind
 * stays silent, it is refused until one of its calls succeeds.
 */
final class Stalls {
    private static final int LEAST_CALLS = 4;
    /** Fewer cost too little to refuse a route for. */
    private static final int LEAST_HUNG_CALLS = 32;

    private static final long MOST_TRIAL_GAP_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long SCAN_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LEAST_SILENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long LEAST_TRIAL_GAP_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The timed calls that run and are not set aside, oldest first. */
    private final Set<Call> counted = new LinkedHashSet<>();

    /** The latest call to start that ended in its usual time. It shows that the service had room then. */
    private @Nullable Call witness;

    /** Over the last few calls. Where service times vary, a lone call is quick by luck even in a crowd. */
    private final Moments lateness = new Moments();

    private long scannedAtNanos;
    private int aside;

    /** How many running calls are set aside. */
    int aside() {
        return aside;
    }

    void onStart(Call call) {
        Kind kind = call.kind();
        if (++kind.running <= LEAST_CALLS && !kind.stalled) {
            kind.silentSinceNanos = call.startNanos();
        }
        kind.triedAtNanos = call.startNanos();
        if (kind.stalled
                && witness != null
                && call.startNanos() - witness.endNanos() < 4 * witness.kind().lateNanos()) {
            setAside(call);
        } else {
            counted.add(call);
        }
    }

    void onEnd(Call call) {
        Kind kind = call.kind();
        kind.running--;
        if (!counted.remove(call)) {
            aside--;
            kind.aside--;
        }
        boolean succeeded = call.outcome() == Outcome.SUCCESS;
        if (kind.stalled && succeeded) {
            // It may have come back at another speed.
            kind.stalled = false;
            kind.forget();
        }
        if (!kind.stalled) {
            kind.silentSinceNanos = call.endNanos();
        }
        long nanos = call.latencyNanos(call.endNanos());
        if (kind.stalled && call.outcome() == Outcome.IGNORED && nanos < kind.lateNanos()) {
            // That trial showed nothing, so the next call may have another.
            kind.triedAtNanos = call.endNanos() - MOST_TRIAL_GAP_NANOS;
        }
        if (succeeded && call.isAside() && !kind.isKnown()) {
            kind.usual.learn((double) nanos, call.endNanos());
            kind.onEnd((double) nanos);
        } else if (succeeded && !call.isAside() && kind.isKnown()) {
            lateness.add(Math.min(3, (double) nanos / kind.lateNanos()), 8);
            if (lateness.mean() > 1) {
                witness = null;
            } else if (nanos < kind.lateNanos() && (witness == null || call.startNanos() - witness.startNanos() > 0)) {
                witness = call;
            }
        }
    }

    /**
     * Sets aside what has been overtaken, and returns how many that was.
     *
     * @param wholeKindsOnly near the knee, or in their usual number, slow calls are more likely to be real load than to be stuck
     */
    int scan(boolean wholeKindsOnly, long nowNanos) {
        if (witness == null || Math.abs(nowNanos - scannedAtNanos) < SCAN_GAP_NANOS) {
            return 0;
        }
        scannedAtNanos = nowNanos;
        int before = aside;
        for (Iterator<Call> calls = counted.iterator(); calls.hasNext(); ) {
            Call call = calls.next();
            long headStartNanos = witness.startNanos() - call.startNanos();
            if (headStartNanos <= 0) {
                break;
            }
            Kind kind = call.kind();
            kind.stalled |= isSilent(kind, 1, 8, witness.startNanos());
            long outlierNanos =
                    kind.isKnown() ? kind.outlierNanos() : witness.kind().outlierNanos();
            if (kind.stalled || (!wholeKindsOnly && headStartNanos > 2 * outlierNanos)) {
                calls.remove();
                setAside(call);
            }
        }
        return aside - before;
    }

    private void setAside(Call call) {
        call.setAside();
        aside++;
        call.kind().aside++;
    }

    /**
     * A dependency that is merely several times slower must not be refused, unless its calls can no longer be afforded.
     * Trial calls may hang too, so they grow rarer as the silence goes on.
     */
    boolean refuses(Kind kind, int affordable, long nowNanos) {
        long silentNanos = nowNanos - kind.silentSinceNanos;
        boolean lasting =
                kind.aside >= LEAST_HUNG_CALLS && silentNanos > LEAST_SILENCE_NANOS && isSilent(kind, 8, 100, nowNanos);
        boolean hung = kind.stalled && (lasting || affordable < Integer.MAX_VALUE);
        long gapNanos = Math.max(LEAST_TRIAL_GAP_NANOS, Math.min(MOST_TRIAL_GAP_NANOS, silentNanos / 4));
        return kind.aside >= affordable || (hung && nowNanos - kind.triedAtNanos < gapNanos);
    }

    /** Whether nothing has ended for so many late calls' time, in which so many would usually have, allowing for noise. */
    private static boolean isSilent(Kind kind, int lateCalls, int missingCalls, long nowNanos) {
        long silentNanos = nowNanos - kind.silentSinceNanos;
        return kind.isKnown()
                && kind.running >= LEAST_CALLS
                && silentNanos > lateCalls * kind.lateNanos()
                && kind.running * (double) silentNanos / kind.usual.mean()
                        > missingCalls * (1 + 4 * kind.usual.moments().variability());
    }
}
