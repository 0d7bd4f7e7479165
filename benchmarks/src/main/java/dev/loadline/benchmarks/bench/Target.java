package dev.loadline.benchmarks.bench;

import dev.loadline.benchmarks.report.Table;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** What is asked of a contender. Each has one figure, and a bound on it. */
enum Target {
    GOODPUT("goodput >= 97%", Outcomes::goodput, true, 0.97, true),
    P50("p50 <= 1.25x", Outcomes::p50, false, 1.25, false),
    SETTLED_P99("settled p99 <= 1.5x", Outcomes::settledP99, false, 1.5, false),
    ONSET_P99("p99 with onset <= 3x", Outcomes::p99, false, 3, false),
    QUICK_REFUSAL("median refusal < 2 ms", Outcomes::refusalMillis, false, 2, false),
    CRITICAL("critical served >= 99.9%", Outcomes::favoured, true, 0.999, true),
    UNREFUSED("refused <= 0.01%", Outcomes::refused, false, 1e-4, true),
    UNSLOWED("p99 <= 1.1x", Outcomes::p99, false, 1.1, false),
    BARELY_REFUSED("refused <= 0.1%", Outcomes::refused, false, 1e-3, true),
    BYSTANDERS("others served >= 99%", Outcomes::favoured, true, 0.99, true),
    RECOVERED("served 1 s after >= 99%", Outcomes::favoured, true, 0.99, true);

    static final List<Target> HEALTHY = List.of(UNREFUSED, UNSLOWED);
    static final List<Target> CHANGED = List.of(BARELY_REFUSED);
    static final List<Target> OVERLOAD = List.of(GOODPUT, P50, SETTLED_P99, ONSET_P99, QUICK_REFUSAL);

    final String title;

    @SuppressWarnings("ImmutableEnumChecker") // Method references.
    private final ToDoubleFunction<Outcomes> figure;

    private final boolean floor;
    private final double bound;
    private final boolean share;

    Target(String title, ToDoubleFunction<Outcomes> figure, boolean floor, double bound, boolean share) {
        this.title = title;
        this.figure = figure;
        this.floor = floor;
        this.bound = bound;
        this.share = share;
    }

    double figure(Outcomes outcomes) {
        return figure.applyAsDouble(outcomes);
    }

    boolean isMet(Outcomes outcomes) {
        return floor ? figure(outcomes) >= bound : figure(outcomes) <= bound;
    }

    String format(double value) {
        return !Double.isFinite(value) ? "-" : share ? Table.percent(value) : String.format(Locale.ROOT, "%.2f", value);
    }
}
