package dev.loadline.netty;

import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.concurrent.Executor;

/**
 * How long requests wait for an event loop. The loop works in passes, reading every ready socket and then running its
 * tasks, so a task posted at a pass's first request measures the pass. A request has waited for the part of this pass before
 * it and, on average, for half of the previous one, unless the loop was idle in between.
 */
public final class LoopLag implements Runnable {
    private static final FastThreadLocal<LoopLag> OF_LOOP = new FastThreadLocal<>() {
        @Override
        protected LoopLag initialValue() {
            return new LoopLag();
        }
    };

    private boolean measuring;
    private long passStartNanos;
    private long passEndNanos;
    private long carriedNanos;

    LoopLag() {}

    /** For servers built on Netty. Call it on the loop, when a request is read. */
    public static long waitedNanos(EventExecutor loop) {
        return OF_LOOP.get().onRequest(loop, System.nanoTime());
    }

    long onRequest(Executor loop, long nowNanos) {
        if (!measuring) {
            measuring = true;
            carriedNanos = Math.max(0, (passEndNanos - passStartNanos) / 2 - Math.abs(nowNanos - passEndNanos));
            passStartNanos = nowNanos;
            loop.execute(this);
        }
        return carriedNanos + nowNanos - passStartNanos;
    }

    @Override
    public void run() {
        onPassEnd(System.nanoTime());
    }

    void onPassEnd(long nowNanos) {
        measuring = false;
        passEndNanos = nowNanos;
    }
}
