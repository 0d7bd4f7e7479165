package dev.loadline.limiter;

import java.util.function.IntConsumer;
import java.util.function.LongSupplier;

/** What has been learned about one service. It outlives changes of bounds and mode. Use it only within {@link Limiter#use}. */
public final class Experience {
    private final Watch watch = new Watch();
    private final AdaptiveLimit adaptive;

    /** @param processorNanos see {@link Limit#adaptive} */
    public Experience(LongSupplier processorNanos) {
        this.adaptive = new AdaptiveLimit(watch, processorNanos, false);
    }

    /** The adaptive limit, from now on between these bounds. */
    public Limit adaptive(int min, int max) {
        adaptive.bound(min, max);
        return adaptive;
    }

    /** A limit of {@code max} that tells the listener, under the limiter's lock, what the adaptive one might choose. */
    public Limit estimating(int min, int max, IntConsumer listener) {
        return new Estimate(min, max, watch, listener);
    }
}
