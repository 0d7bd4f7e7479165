package dev.loadline.shedding.status;

import static dev.loadline.core.internal.Locks.locked;
import static java.util.Objects.requireNonNull;

import dev.loadline.core.Outcome;
import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Labels;
import dev.loadline.limiter.LimitChange;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateListener;
import dev.loadline.shedding.Mode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;

/** Keeps what the gate's snapshot lacks: counts by route, and the latest decisions in plain words. Thread-safe. */
final class History implements GateListener {
    private static final int MOST_DECISIONS = 50;
    private static final long CALM_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Gate gate;
    private final Time time = Time.system();
    private final Labels routes = new Labels();
    private final Map<Series, LongAdder> counts = new ConcurrentHashMap<>();
    private final Map<Priority, AtomicLong> refusedAtNanos = new EnumMap<>(Priority.class);
    private final ReentrantLock lock = new ReentrantLock();
    private final Deque<Entry> decisions = new ArrayDeque<>();

    record Count(String route, Priority priority, boolean refused, Enum<?> result, long count) {}

    record Decision(long secondsAgo, String text) {}

    private record Series(String route, Priority priority, Enum<?> result) {}

    private record Entry(long atNanos, String text) {}

    History(Gate gate) {
        this.gate = gate;
        for (Priority priority : Priority.values()) {
            refusedAtNanos.put(priority, new AtomicLong(time.nanos() - CALM_NANOS));
        }
    }

    @Override
    public void onCompleted(RequestContext request, Outcome outcome) {
        count(request, outcome);
    }

    @Override
    public void onRejected(RequestContext request, Rejection rejection) {
        count(request, rejection.reason());
        long now = time.nanos();
        if (now - requireNonNull(refusedAtNanos.get(request.priority())).getAndSet(now) >= CALM_NANOS) {
            note((gate.mode() == Mode.OBSERVE ? "would have begun" : "began") + " refusing "
                    + request.priority().label() + " work: "
                    + Labels.of(rejection.reason()).replace('_', ' '));
        }
    }

    @Override
    public void onLimitChanged(LimitChange change) {
        note(change.toString());
    }

    @Override
    public void onSettingsChanged(Mode mode) {
        note("new settings, with mode " + Labels.of(mode));
    }

    private void count(RequestContext request, Enum<?> result) {
        counts.computeIfAbsent(
                        new Series(routes.of(request.route()), request.priority(), result), unused -> new LongAdder())
                .increment();
    }

    private void note(String text) {
        lock.lock();
        try {
            decisions.addFirst(new Entry(time.nanos(), text));
            if (decisions.size() > MOST_DECISIONS) {
                decisions.removeLast();
            }
        } finally {
            lock.unlock();
        }
    }

    List<Count> counts() {
        List<Count> rows = new ArrayList<>();
        counts.forEach((series, count) -> rows.add(new Count(
                series.route(), series.priority(), series.result() instanceof Reason, series.result(), count.sum())));
        rows.sort(Comparator.comparing(Count::priority).thenComparing(Count::route));
        return rows;
    }

    /** Newest first. */
    List<Decision> decisions() {
        return locked(
                lock,
                () -> decisions.stream()
                        .map(entry -> new Decision(
                                TimeUnit.NANOSECONDS.toSeconds(time.nanos() - entry.atNanos()), entry.text()))
                        .toList());
    }
}
