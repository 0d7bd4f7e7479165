package dev.loadline.routing;

import dev.loadline.core.Time;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Picks servers by one table. Immutable, though its replicas are not. */
final class Chooser {
    final Table table;
    private final Replica[] replicas;
    private final int[] everybody;

    /** Keeps what has been seen of the servers that stay. */
    Chooser(Table table, @Nullable Chooser before, Time time) {
        Map<Server, Replica> known = new HashMap<>();
        for (int i = 0; before != null && i < before.replicas.length; i++) {
            known.put(before.table.servers.get(i), before.replicas[i]);
        }
        this.table = table;
        this.replicas = table.servers.stream()
                .map(server -> known.computeIfAbsent(server, unused -> new Replica(server.address(), time)))
                .toArray(Replica[]::new);
        this.everybody = IntStream.range(0, replicas.length).toArray();
    }

    /** Whether a call that has tried so many servers, this one included, has others left. */
    boolean hasAlternative(@Nullable String key, int tried) {
        return tried < replicas.length && (key == null || !table.exclusive);
    }

    /**
     * In order of preference: the less busy of two owners, any owner, and a stand-in, all of them well and untried; then
     * any owner. A key always has the same stand-in.
     *
     * @param barred servers that are out of the question
     */
    @Nullable
    Replica choose(@Nullable String key, List<String> tried, List<String> barred) {
        if (replicas.length == 0) {
            return null;
        }
        long hash = key == null ? 0 : Keys.hash(key);
        int[] owners = key == null ? everybody : table.owners(table.sliceOf(hash));
        int from = 0;
        if (owners.length > 1) {
            ThreadLocalRandom random = ThreadLocalRandom.current();
            int one = random.nextInt(owners.length);
            int other = (one + 1 + random.nextInt(owners.length - 1)) % owners.length;
            from = replicas[owners[one]].inFlight() <= replicas[owners[other]].inFlight() ? one : other;
        }
        boolean standIns = key != null && !table.exclusive;
        Replica chosen = first(owners, from, true, tried, barred);
        if (chosen == null && standIns) {
            chosen = first(everybody, (int) (hash % replicas.length), true, tried, barred);
        }
        if (chosen == null) {
            chosen = first(owners, from, false, tried, barred);
        }
        if (chosen == null && standIns) {
            chosen = first(everybody, (int) (hash % replicas.length), false, tried, barred);
        }
        return chosen != null ? chosen : first(owners, from, false, List.of(), barred);
    }

    private @Nullable Replica first(int[] candidates, int from, boolean well, List<String> tried, List<String> barred) {
        for (int i = from; i < from + candidates.length; i++) {
            Replica replica = replicas[candidates[i < candidates.length ? i : i - candidates.length]];
            if ((!well || replica.isWell()) && !tried.contains(replica.address) && !barred.contains(replica.address)) {
                return replica;
            }
        }
        return null;
    }
}
