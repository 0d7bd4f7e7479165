package dev.loadline.retry.internal;

import java.util.concurrent.TimeUnit;

/** How long to wait before trying again: a random part of a range that doubles with each failure. */
public final class Backoff {
    public static final long LONGEST_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long FIRST_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private Backoff() {}

    /** The range after so many failures, from 1 on. */
    public static long rangeNanos(int failures) {
        return (long) Math.min(Math.scalb((double) FIRST_NANOS, failures - 1), (double) LONGEST_NANOS);
    }
}
