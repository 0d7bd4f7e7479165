package dev.loadline.benchmarks.load;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** How the rate moves between its base and its peak. */
enum Shape {
    CONSTANT,

    /** Half the time at the base, half at the peak. */
    STEP,

    /** A fifth of the time at the peak, in the middle. */
    SPIKE,

    /** From the base to the peak in ten even steps. */
    RAMP;

    List<Plan.Phase> phases(Duration length, double base, double peak) {
        double[] rates = switch (this) {
            case CONSTANT -> new double[] {base};
            case STEP -> new double[] {base, peak};
            case SPIKE -> new double[] {base, base, peak, base, base};
            case RAMP ->
                IntStream.range(0, 10)
                        .mapToDouble(i -> base + (peak - base) * i / 9)
                        .toArray();
        };
        long ticks = Math.max(rates.length, length.dividedBy(Results.TICK));
        return IntStream.range(0, rates.length)
                .mapToObj(i -> phase(
                        Results.TICK.multipliedBy(ticks * (i + 1) / rates.length - ticks * i / rates.length), rates[i]))
                .toList();
    }

    static Plan.Phase phase(Duration length, double perSecond) {
        return new Plan.Phase(
                String.format(Locale.ROOT, perSecond < 10 ? "%.1f/s" : "%.0f/s", perSecond), length, perSecond);
    }
}
