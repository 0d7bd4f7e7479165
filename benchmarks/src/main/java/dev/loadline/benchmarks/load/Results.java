package dev.loadline.benchmarks.load;

import java.time.Duration;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a run of a plan came to. Latency counts from when a request was due, not from when it was really sent. */
public final class Results {
    public static final Duration TICK = Duration.ofMillis(500);

    private final Plan plan;
    private final Counts[][] byPhaseSent;
    private final Counts[][] byTickEnded;

    Results(Plan plan) {
        this.plan = plan;
        this.byPhaseSent = table(plan.phases().size());
        this.byTickEnded = table((int) plan.length().dividedBy(TICK));
    }

    private Counts[][] table(int rows) {
        Counts[][] table = new Counts[rows][plan.mix().size()];
        for (Counts[] row : table) {
            Arrays.setAll(row, unused -> new Counts());
        }
        return table;
    }

    void add(Plan.Arrival request, Fate fate, long endedAtNanos) {
        long latencyNanos = endedAtNanos - request.dueNanos();
        byPhaseSent[request.phase()][request.endpoint()].add(fate, latencyNanos);
        long tick = endedAtNanos / TICK.toNanos();
        if (tick < ticks()) {
            byTickEnded[(int) tick][request.endpoint()].add(fate, latencyNanos);
        }
    }

    public Plan plan() {
        return plan;
    }

    public int ticks() {
        return byTickEnded.length;
    }

    public Counts sentIn(int phase) {
        return sum(byPhaseSent[phase]);
    }

    public Counts sentIn(int phase, int endpoint) {
        return byPhaseSent[phase][endpoint];
    }

    public Counts endedIn(int tick) {
        return sum(byTickEnded[tick]);
    }

    public Counts endedIn(int tick, int endpoint) {
        return byTickEnded[tick][endpoint];
    }

    /** Requests served per second. Only answers that came within the phase count, so a backlog cannot flatter it. */
    public double goodput(int phase) {
        long served = IntStream.range((int) plan.start(phase).dividedBy(TICK), (int)
                        plan.start(phase + 1).dividedBy(TICK))
                .mapToLong(tick -> endedIn(tick).count(Fate.SERVED))
                .sum();
        return served * 1e3 / plan.phases().get(phase).length().toMillis();
    }

    private static Counts sum(Counts[] row) {
        return Stream.of(row).reduce(new Counts(), Counts::plus);
    }
}
