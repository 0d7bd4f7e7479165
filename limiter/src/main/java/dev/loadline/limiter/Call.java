package dev.loadline.limiter;

import dev.loadline.core.Outcome;
import org.jspecify.annotations.Nullable;

/** A timed piece of work, as a {@link Limit} sees it. */
public final class Call {
    private final Limit limit;
    private final Kind kind;
    private final long startNanos;
    private int inFlight;
    private boolean aside;
    private long endNanos;
    private @Nullable Outcome outcome;

    Call(Limit limit, Kind kind, long startNanos, int inFlight) {
        this.limit = limit;
        this.kind = kind;
        this.startNanos = startNanos;
        this.inFlight = inFlight;
    }

    void setAside() {
        aside = true;
    }

    /** See {@link Stalls}. */
    boolean isAside() {
        return aside;
    }

    /** Leaves calls that are set aside out of the crowd that this one met. */
    void discount(int aside) {
        inFlight = Math.max(1, inFlight - aside);
    }

    void end(long nowNanos, Outcome outcome) {
        this.endNanos = nowNanos;
        this.outcome = outcome;
    }

    /** The limit that heard of its start, and so must hear of its end. */
    Limit limit() {
        return limit;
    }

    Kind kind() {
        return kind;
    }

    /** The moment of the grant. Counting time in the queue would shrink the limit, and so lengthen the queue again. */
    public long startNanos() {
        return startNanos;
    }

    /** How many calls were running when this one started, itself included. */
    public int inFlight() {
        return inFlight;
    }

    /** Null while the call runs. */
    public @Nullable Outcome outcome() {
        return outcome;
    }

    /** Meaningful once there is an outcome. */
    public long endNanos() {
        return endNanos;
    }

    /** The call's duration, or its age if it is still running. */
    public long latencyNanos(long nowNanos) {
        return (outcome == null ? nowNanos : endNanos) - startNanos;
    }
}
