package dev.loadline.retry.internal;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;

/**
 * What retries and hedges may spend: a tenth of recent calls, and a small floor for quiet destinations. Credit fades, so a
 * long calm saves up no storm. Thread-safe.
 */
public final class Budget {
    private static final double SHARE = 0.1;
    private static final double FLOOR = 10;
    private static final double FADE_NANOS = 2e9;

    /** How slowly a spent floor comes back. */
    private static final double REFILL_NANOS = 30e9;

    private static final long SETTLE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final LongAdder calls = new LongAdder();
    private final ReentrantLock lock = new ReentrantLock();
    private volatile long settledAtNanos;
    private long settledCalls;
    private double balance = FLOOR;

    public Budget(long nowNanos) {
        settledAtNanos = nowNanos;
    }

    public void onCall(long nowNanos) {
        if (nowNanos - settledAtNanos > SETTLE_NANOS) {
            spend(0, nowNanos);
        }
        calls.increment();
    }

    public boolean trySpend(long nowNanos) {
        return spend(1, nowNanos) >= 1;
    }

    public double balance(long nowNanos) {
        return spend(0, nowNanos);
    }

    /** Spends the amount if it is there, and returns what there was. */
    private double spend(int amount, long nowNanos) {
        lock.lock();
        try {
            long total = calls.sum();
            double before = balance + SHARE * (double) (total - settledCalls);
            long elapsedNanos = Math.max(0, nowNanos - settledAtNanos);
            before = FLOOR
                    + (before - FLOOR)
                            * Math.exp((double) -elapsedNanos / (before > FLOOR ? FADE_NANOS : REFILL_NANOS));
            settledCalls = total;
            if (elapsedNanos > 0) {
                settledAtNanos = nowNanos;
            }
            balance = before >= amount ? before - amount : before;
            return before;
        } finally {
            lock.unlock();
        }
    }
}
