package dev.loadline.core;

import dev.loadline.core.internal.Durations;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The moment after which nobody wants the result. Thread-safe, and unaffected by changes to the wall clock. */
public final class Deadline {
    private static final Deadline NONE = new Deadline(Time.system(), 0, null);

    private final Time time;
    private final long expiresAtNanos;
    private final @Nullable BooleanSupplier lifted;

    private Deadline(Time time, long expiresAtNanos, @Nullable BooleanSupplier lifted) {
        this.time = time;
        this.expiresAtNanos = expiresAtNanos;
        this.lifted = lifted;
    }

    /** The deadline that never passes. */
    public static Deadline none() {
        return NONE;
    }

    public static Deadline after(Duration timeout) {
        return after(timeout, Time.system());
    }

    public static Deadline after(Duration timeout, Time time) {
        return new Deadline(time, time.nanos() + Durations.clampedNanos(timeout), null);
    }

    /** For those who have just read the clock: {@code nanos} is a reading of {@link Time#nanos()}. */
    public static Deadline at(long nanos, Time time) {
        return new Deadline(time, nanos, null);
    }

    /** This deadline, until the condition turns true. From then on it is as {@link #none()}. */
    public Deadline unless(BooleanSupplier condition) {
        return isFinite() ? new Deadline(time, expiresAtNanos, condition) : this;
    }

    public boolean isFinite() {
        return this != NONE && (lifted == null || !lifted.getAsBoolean());
    }

    public boolean isExpired() {
        return remainingNanos() == 0;
    }

    /** Zero once expired; {@link Long#MAX_VALUE} for {@link #none()}. */
    public long remainingNanos() {
        return isFinite() ? Math.max(0, expiresAtNanos - time.nanos()) : Long.MAX_VALUE;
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
        return isFinite() ? remaining().toMillis() + "ms left" : "no deadline";
    }
}
