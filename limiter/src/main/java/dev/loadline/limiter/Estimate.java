package dev.loadline.limiter;

import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Watches as the adaptive limit does, but makes no experiment. It says where the knee is if the slowness is queueing. */
final class Estimate implements Limit {
    private final int min;
    private final int max;
    private final IntConsumer listener;
    private final Cohort cohort = new Cohort();
    private final Watch watch = new Watch(cohort);
    private @Nullable Measurement suspects;
    private int inFlight;

    Estimate(int min, int max, IntConsumer listener) {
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
        if (suspects == null) {
            watch.onStart(call);
        }
        advance(call.startNanos());
    }

    @Override
    public void onEnd(Call call) {
        cohort.onEnd(call);
        advance(call.endNanos());
    }

    private void advance(long now) {
        if (suspects == null) {
            suspects = watch.check(now, inFlight) == null ? null : new Measurement();
            return;
        }
        cohort.measure(suspects, now, watch.usual());
        if (cohort.isEmpty()) {
            if (suspects.changeFrom(watch.usual()).isRiseBeyond(1.5)) {
                listener.accept((int) Math.max(min, Math.min(max, Math.round(watch.predictKnee(suspects)))));
            }
            suspects = null;
            watch.resume(null, now);
        }
    }
}
