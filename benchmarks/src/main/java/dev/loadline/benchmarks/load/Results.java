package dev.loadline.benchmarks.load;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;

/** What a run of a plan came to. Latency counts from when a request was due, not from when it was really sent. */
public final class Results {
    public static final Duration TICK = Duration.ofMillis(500);

    /** Requests that the generator sends later than this make its figures its own, and not the server's. */
    private static final long TOLERATED_LATENESS_MICROS = 20_000;

    private static final int MOST_CAUSES = 10;

    private final List<List<Counts>> byPhaseSent = new ArrayList<>();
    private final List<List<Counts>> byTickEnded = new ArrayList<>();
    private final Histogram latenessMicros = new Histogram(2);
    private final Map<String, Long> failures = new TreeMap<>();
    private Plan plan;

    Results(Plan plan) {
        this.plan = plan;
    }

    void extend(Plan.Phase next) {
        plan = plan.then(next);
    }

    void onFailure(String cause) {
        String line = cause.replaceAll("\\p{Cntrl}", " ").substring(0, Math.min(200, cause.length()));
        failures.merge(failures.size() < MOST_CAUSES || failures.containsKey(line) ? line : "other", 1L, Long::sum);
    }

    /** How many tries failed, by status or exception. */
    Map<String, Long> failures() {
        return failures;
    }

    void onSent(long lateNanos) {
        latenessMicros.recordValue(Math.max(0, lateNanos / 1000));
    }

    void add(int phase, int endpoint, Fate fate, long dueNanos, long endedAtNanos) {
        sentIn(phase, endpoint).add(fate, endedAtNanos - dueNanos);
        endedIn((int) (endedAtNanos / TICK.toNanos()), endpoint).add(fate, endedAtNanos - dueNanos);
    }

    public Plan plan() {
        return plan;
    }

    public int ticks() {
        return firstTick(plan.phases().size());
    }

    public int firstTick(int phase) {
        return (int) plan.start(phase).dividedBy(TICK);
    }

    public Counts sentIn(int phase) {
        return Counts.sum(row(byPhaseSent, phase, 3));
    }

    public Counts sentIn(int phase, int endpoint) {
        return row(byPhaseSent, phase, 3).get(endpoint);
    }

    public Counts endedIn(int tick) {
        return Counts.sum(row(byTickEnded, tick, 2));
    }

    public Counts endedIn(int tick, int endpoint) {
        return row(byTickEnded, tick, 2).get(endpoint);
    }

    public Counts endedDuring(int phase) {
        return Counts.sum(IntStream.range(firstTick(phase), firstTick(phase + 1))
                .mapToObj(this::endedIn)
                .toList());
    }

    public Counts all() {
        return Counts.sum(
                IntStream.range(0, plan.phases().size()).mapToObj(this::sentIn).toList());
    }

    /** Requests served per second. Only answers that came within the phase count, so a backlog cannot flatter it. */
    public double goodput(int phase) {
        return endedDuring(phase).count(Fate.SERVED)
                * 1e3
                / plan.phases().get(phase).length().toMillis();
    }

    /** Why the figures may show the generator's limits rather than the server's; empty if it kept up. */
    public Optional<String> generatorTrouble() {
        long unsent = all().count(Fate.UNSENT);
        long lateMicros = latenessMicros.getValueAtPercentile(99);
        if (unsent > 0) {
            return Optional.of(unsent + " requests were not sent, for lack of time, connections or local ports");
        }
        return lateMicros > TOLERATED_LATENESS_MICROS
                ? Optional.of("1% of requests were sent more than " + lateMicros / 1000 + " ms late")
                : Optional.empty();
    }

    private List<Counts> row(List<List<Counts>> table, int index, int digits) {
        while (table.size() <= index) {
            table.add(plan.mix().stream().map(endpoint -> new Counts(digits)).toList());
        }
        return table.get(index);
    }
}
