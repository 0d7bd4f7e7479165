package dev.loadline.limiter;

import dev.loadline.core.Time;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Whether this process has lately kept its processors busy. If so, more calls at once cannot get more done. */
final class Processors {
    /** The operating system counts processor time in steps of 10 ms. */
    private static final long LEAST_SPAN_NANOS = TimeUnit.MILLISECONDS.toNanos(80);

    /** The kernel and other processes take some. */
    private static final double BUSY_SHARE = 0.7;

    private static final double STILL_BUSY_SHARE = 0.5;

    private final LongSupplier clock;
    private long readAtNanos;
    private long reading;
    private boolean busy;

    /** @param clock see {@link Time#processorNanos()} */
    Processors(LongSupplier clock, long nowNanos) {
        this.clock = clock;
        this.readAtNanos = nowNanos;
        this.reading = clock.getAsLong();
    }

    boolean areBusy(long nowNanos) {
        if (nowNanos - readAtNanos >= LEAST_SPAN_NANOS) {
            long before = reading;
            reading = clock.getAsLong();
            busy = reading - before > (busy ? STILL_BUSY_SHARE : BUSY_SHARE) * (nowNanos - readAtNanos);
            readAtNanos = nowNanos;
        }
        return busy;
    }
}
