package dev.loadline.shedding;

import dev.loadline.core.Outcome;
import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;

/** The gate's running totals. Thread-safe. */
final class Tally {
    private final Counts<Outcome> completed = new Counts<>(Outcome.class);
    private final Counts<Reason> rejected = new Counts<>(Reason.class);
    private final LongAdder ignoredHeaders = new LongAdder();

    void onCompleted(Priority priority, Outcome outcome) {
        completed.increment(priority, outcome);
    }

    void onRejected(Priority priority, Reason reason) {
        rejected.increment(priority, reason);
    }

    void onIgnoredHeader() {
        ignoredHeaders.increment();
    }

    GateSnapshot.Totals<Outcome> completed() {
        return completed.totals();
    }

    GateSnapshot.Totals<Reason> rejected() {
        return rejected.totals();
    }

    long ignoredHeaders() {
        return ignoredHeaders.sum();
    }

    private static final class Counts<E extends Enum<E>> {
        private final E[] constants;
        private final LongAdder[][] cells;

        Counts(Class<E> type) {
            constants = type.getEnumConstants();
            cells = new LongAdder[Priority.values().length][constants.length];
            for (LongAdder[] row : cells) {
                Arrays.setAll(row, unused -> new LongAdder());
            }
        }

        void increment(Priority priority, E constant) {
            cell(priority, constant).increment();
        }

        GateSnapshot.Totals<E> totals() {
            Map<Priority, Map<E, Long>> totals = new EnumMap<>(Priority.class);
            for (Priority priority : Priority.values()) {
                for (E constant : constants) {
                    long count = cell(priority, constant).sum();
                    if (count > 0) {
                        totals.computeIfAbsent(priority, unused -> new TreeMap<>())
                                .put(constant, count);
                    }
                }
            }
            return new GateSnapshot.Totals<>(totals);
        }

        @SuppressWarnings("EnumOrdinal") // On every request's path.
        private LongAdder cell(Priority priority, E constant) {
            return cells[priority.ordinal()][constant.ordinal()];
        }
    }
}
