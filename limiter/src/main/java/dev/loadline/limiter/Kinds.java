package dev.loadline.limiter;

import java.util.LinkedHashMap;
import java.util.Map;

/** The bounded table of kinds. Those too rare to be compared with themselves share one. Not thread-safe. */
final class Kinds {
    private static final int MOST = 256;
    private static final int CALLS_TO_STAND_ALONE = 3;

    private final Map<Integer, Kind> byLastUse = new LinkedHashMap<>(16, 0.75f, true);
    private final Kind rare = new Kind();
    private final Kind unseen = new Kind();

    /** Notes a call, and returns its kind. */
    Kind count(int id) {
        Kind kind = byLastUse.computeIfAbsent(id, unused -> new Kind());
        if (byLastUse.size() > MOST) {
            byLastUse.remove(byLastUse.keySet().iterator().next());
        }
        // Until the table is crowded, there is no telling a rare kind from a new one, and no need to.
        kind.seen = Math.min(kind.seen + 1, CALLS_TO_STAND_ALONE);
        return kind.seen == CALLS_TO_STAND_ALONE || byLastUse.size() < MOST / 4 ? kind : rare;
    }

    /** The kind, without counting a call. Nothing is known about one that has not been seen. */
    Kind find(int id) {
        return byLastUse.getOrDefault(id, unseen);
    }
}
