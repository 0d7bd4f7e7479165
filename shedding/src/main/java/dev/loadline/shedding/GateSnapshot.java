package dev.loadline.shedding;

import dev.loadline.core.Outcome;
import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import dev.loadline.limiter.Fleet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The gate's state at about one moment. In observe mode the counts are what would have happened.
 *
 * @param limit empty while there is no limit
 * @param estimatedLimit in observe mode, where the adaptive limit would last have settled. No experiment has tested it.
 * @param inFlight requests that hold a slot under the limit
 * @param fleet empty unless the quotas are shared with other instances
 * @param ignoredHeaders how many priority, attempt and timeout headers were malformed or untrusted
 */
public record GateSnapshot(
        Mode mode,
        OptionalInt limit,
        OptionalInt estimatedLimit,
        int inFlight,
        int waiting,
        int openStreams,
        long quotaKeys,
        Optional<Fleet.State> fleet,
        Totals<Outcome> completed,
        Totals<Reason> rejected,
        long ignoredHeaders) {

    /** Counts since the gate was built, by priority and one thing more. Zeros are left out. */
    public record Totals<E>(Map<Priority, Map<E, Long>> byPriority) {
        public long total() {
            return byPriority.keySet().stream().mapToLong(this::total).sum();
        }

        public long total(Priority priority) {
            return byPriority.getOrDefault(priority, Map.of()).values().stream()
                    .mapToLong(Long::longValue)
                    .sum();
        }

        public long totalOf(E value) {
            return byPriority.values().stream()
                    .mapToLong(counts -> counts.getOrDefault(value, 0L))
                    .sum();
        }
    }
}
