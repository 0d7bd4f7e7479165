package dev.loadline.benchmarks.load;

import java.io.PrintStream;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Climbs until something breaks, then drops back and waits for the service to recover by itself. */
final class KneeFinder extends ProgressLines {
    static final Duration STEP = Duration.ofSeconds(4);
    private static final double GROWTH = 1.3;
    private static final Duration RECOVERY_STEP = Duration.ofSeconds(1);
    private static final int MOST_RECOVERY_STEPS = 30;

    /**
     * @param capacity the best goodput of any step, per second
     * @param knee the highest rate before any sign of trouble; zero if there was trouble from the start
     * @param failedFirst null if nothing did
     * @param recoveredAfterSeconds null if nothing broke, or the service had not recovered after half a minute
     */
    record Findings(
            double capacity,
            double knee,
            @Nullable String failedFirst,
            boolean broke,
            @Nullable Integer recoveredAfterSeconds) {}

    private final double highestRate;
    private double baselineMillis = Double.POSITIVE_INFINITY;
    private double capacity;
    private double knee;
    private @Nullable String failedFirst;
    private int brokenPhase = -1;
    private int healthyInARow;
    private @Nullable Integer recoveredAfterSeconds;

    KneeFinder(double highestRate, PrintStream out) {
        super(out);
        this.highestRate = highestRate;
    }

    Findings findings() {
        return new Findings(capacity, knee, failedFirst, brokenPhase >= 0, recoveredAfterSeconds);
    }

    @Override
    public Optional<Plan.Phase> next(Results results) {
        int phase = results.plan().phases().size() - 1;
        return judge(
                phase,
                results.plan().phases().get(phase).perSecond(),
                results.endedDuring(phase),
                results.goodput(phase));
    }

    Optional<Plan.Phase> judge(int phase, double rate, Counts ended, double goodput) {
        double millis = ended.millis(Fate.SERVED, 50);
        // Where some fail, the survivors may be only the quick ones.
        if (brokenPhase < 0 && failure(ended) == null && millis < baselineMillis) {
            baselineMillis = millis;
        }
        // With a long timeout, a service that has stopped answering shows no failure within the step.
        boolean silent = phase > 0 && brokenPhase < 0 && goodput < rate / 2 - Math.sqrt(rate);
        String failure = failure(ended) == null && silent ? "answers, which fell behind" : failure(ended);
        String trouble = failure == null && millis > 2 * baselineMillis + 2 ? "latency" : failure;
        if (brokenPhase >= 0) {
            healthyInARow = trouble == null && ended.total() > 0 ? healthyInARow + 1 : 0;
            if (healthyInARow == 2) {
                recoveredAfterSeconds = phase - brokenPhase - 2;
            }
            return healthyInARow == 2 || phase - brokenPhase == MOST_RECOVERY_STEPS ? Optional.empty() : recovery(rate);
        }
        capacity = Math.max(capacity, goodput);
        failedFirst = failedFirst == null ? trouble : failedFirst;
        knee = failedFirst == null ? rate : knee;
        if (failure != null) {
            brokenPhase = phase;
            return recovery((knee > 0 ? knee : rate) / 2);
        }
        return rate >= highestRate
                ? Optional.empty()
                : Optional.of(Shape.phase(STEP, Math.min(highestRate, GROWTH * rate)));
    }

    private static Optional<Plan.Phase> recovery(double rate) {
        return Optional.of(new Plan.Phase("back", RECOVERY_STEP, rate));
    }

    private static @Nullable String failure(Counts ended) {
        return Map.of(
                        "refusals",
                        ended.refused(),
                        "timeouts",
                        ended.count(Fate.TIMED_OUT),
                        "errors",
                        ended.count(Fate.FAILED),
                        "the generator",
                        ended.count(Fate.UNSENT))
                .entrySet()
                .stream()
                .filter(count -> count.getValue() > ended.total() / 100.0)
                .max(Map.Entry.<String, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey)
                .orElse(null);
    }
}
