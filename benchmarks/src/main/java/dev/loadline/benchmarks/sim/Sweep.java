package dev.loadline.benchmarks.sim;

import dev.loadline.core.Permit;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Finds the hand-tuned limit: the smallest fixed one, refusing at once when full, within 1% of the best goodput. */
public final class Sweep {
    private Sweep() {}

    /** Goodput is taken to rise with the limit up to its peak. The peak is looked for around the knee and above it. */
    public static int handTuned(int knee, IntToDoubleFunction goodputAtLimit) {
        Map<Integer, Double> goodputs = new TreeMap<>();
        IntToDoubleFunction goodput = limit -> goodputs.computeIfAbsent(limit, goodputAtLimit::applyAsDouble);
        int high = IntStream.of(knee, knee + 1 + knee / 16, knee + 3 + knee / 4, 2 * knee, 2 * knee + 8, 3 * knee + 32)
                .boxed()
                .max(Comparator.comparingDouble(goodput::applyAsDouble))
                .orElseThrow();
        double enough = 0.99 * goodput.applyAsDouble(high);
        int low = 0;
        while (high - low > 1 + high / 200) {
            int middle = low == 0 && high > knee ? knee : (low + high) / 2;
            if (goodput.applyAsDouble(middle) >= enough) {
                high = middle;
            } else {
                low = middle;
            }
        }
        return high;
    }

    /** A fixed limit with no queue. */
    public static Protection fixed(int limit) {
        Semaphore slots = new Semaphore(limit);
        Permit permit = outcome -> slots.release();
        Rejection full = new Rejection(Reason.QUEUE_FULL);
        return request -> slots.tryAcquire() ? permit : full;
    }
}
