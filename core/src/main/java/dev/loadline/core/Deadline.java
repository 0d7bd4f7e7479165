package dev.loadline.core;

import java.time.Duration;

/** The moment after which nobody wants the result. Immutable, and unaffected by changes to the wall clock. */
public final class Deadline {
    private static final Deadline NONE = new Deadline(Time.system(), 0, false);

    private final Time time;
    private final long expiresAtNanos;
    private final boolean finite;

    private Deadline(Time time, long expiresAtNanos, boolean finite) {
        this.time = time;
        this.expiresAtNanos = expiresAtNanos;
        this.finite = finite;
    }

    /** The deadline that never passes. */
    public static Deadline none() {
        return NONE;
    }

    public static Deadline after(Duration timeout) {
        return after(timeout, Time.system());
    }

    public static Deadline after(Duration timeout, Time time) {
        return new Deadline(time, time.nanos() + Durations.clampedNanos(timeout), true);
    }

    /** For those who have just read the clock: {@code nanos} is a reading of {@link Time#nanos()}. */
    public static Deadline at(long nanos, Time time) {
        return new Deadline(time, nanos, true);
    }

    public boolean isFinite() {
        return finite;
    }

    public boolean isExpired() {
        return remainingNanos() == 0;
    }

    /** Zero once expired; {@link Long#MAX_VALUE} for {@link #none()}. */
    public long remainingNanos() {
        return finite ? Math.max(0, expiresAtNanos - time.nanos()) : Long.MAX_VALUE;
    }

    /** {@link #remainingNanos()} as a duration. */
    public Duration remaining() {
        return Duration.ofNanos(remainingNanos());
    }

    public Deadline earliest(Deadline other) {
        return remainingNanos() <= other.remainingNanos() ? this : other;
    }

    @Override
    public String toString() {
        return finite ? remaining().toMillis() + "ms left" : "no deadline";
    }
}
