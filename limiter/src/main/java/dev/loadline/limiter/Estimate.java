package dev.loadline.limiter;

import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Watches as the adaptive limit does, but makes no experiment. It says where the knee is if the slowness is queueing. */
final class Estimate implements Limit {
    private static final long LONGEST_CROWD_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final int min;
    private final int max;
    private final IntConsumer listener;
    private final Watch watch;
    private @Nullable Cohort suspects;
    private Measurement suspected = new Measurement();
    private int inFlight;
    private int estimate;
    private long estimatedAtNanos;

    Estimate(int min, int max, Watch watch, IntConsumer listener) {
        this.watch = watch;
        this.min = min;
        this.max = max;
        this.listener = listener;
    }

    @Override
    public int current() {
        return max;
    }

    @Override
    public void onStart(Call call) {
        inFlight = call.inFlight();
        if (suspects == null && estimate == 0) {
            watch.onStart(call);
        }
        advance(call.startNanos());
    }

    @Override
    public void onEnd(Call call) {
        watch.onEnd(call);
        if (suspects != null) {
            suspects.onEnd(call);
        }
        advance(call.endNanos());
    }

    private void advance(long nowNanos) {
        if (estimate > 0) {
            // Until the crowd has gone, there is nothing to learn about what is usual.
            if (inFlight <= estimate || nowNanos - estimatedAtNanos > LONGEST_CROWD_NANOS) {
                estimate = 0;
            }
        } else if (suspects == null) {
            suspects = watch.check(nowNanos, inFlight) == null ? null : watch.takeSuspects(inFlight);
        } else if (suspects.measureAll(suspected, nowNanos)) {
            if (suspected.count() > 0 && suspected.slowdown() > Math.log(1.5)) {
                double knee = suspected.concurrency().mean() / Math.exp(suspected.slowdown());
                estimate = (int) Math.max(min, Math.min(max, Math.round(knee)));
                estimatedAtNanos = nowNanos;
                listener.accept(estimate);
            } else {
                watch.onCleared(suspected.concurrency().mean());
                watch.resume(suspected, nowNanos);
            }
            suspects = null;
            suspected = new Measurement();
        }
    }
}
