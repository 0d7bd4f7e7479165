package dev.loadline.consumer;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The pending jobs, and which of them may run next. Not thread-safe. */
final class Buffer {
    private final Set<Job> pending = new LinkedHashSet<>();

    /** For each key, its jobs in order. Only the first may run. */
    private final Map<Job.Key, Deque<Job>> lanes = new HashMap<>();

    private final Set<Job> fresh = new LinkedHashSet<>();
    private final Set<Job> retries = new LinkedHashSet<>();
    private long bytes;
    private boolean tookRetry;

    void add(Job job) {
        pending.add(job);
        bytes += job.size;
        if (job.key != null) {
            Deque<Job> lane = lanes.computeIfAbsent(job.key, key -> new ArrayDeque<>(2));
            lane.add(job);
            if (lane.size() > 1) {
                return;
            }
        }
        fresh.add(job);
    }

    void retry(Job job) {
        retries.add(job);
    }

    /** Fresh jobs and retries take turns, so that neither can starve the other. */
    @Nullable
    Job peek(boolean freshFirst) {
        Set<Job> queue = retries.isEmpty() || ((freshFirst || tookRetry) && !fresh.isEmpty()) ? fresh : retries;
        return queue.isEmpty() ? null : queue.iterator().next();
    }

    /** The job stays pending, and holds up its key. */
    void take(Job job) {
        fresh.remove(job);
        tookRetry = retries.remove(job);
    }

    void remove(Job job) {
        fresh.remove(job);
        retries.remove(job);
        pending.remove(job);
        bytes -= job.size;
        Deque<Job> lane = lanes.get(job.key);
        if (lane == null) {
            return;
        }
        if (lane.getFirst() != job) {
            lane.removeLastOccurrence(job);
            return;
        }
        lane.removeFirst();
        if (lane.isEmpty()) {
            lanes.remove(job.key);
        } else {
            fresh.add(lane.getFirst());
        }
    }

    /** In order of arrival. */
    Collection<Job> jobs() {
        return pending;
    }

    long bytes() {
        return bytes;
    }

    /** How many could make their first attempt now. */
    int ready() {
        return fresh.size();
    }
}
