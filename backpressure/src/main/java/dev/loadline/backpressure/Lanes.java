package dev.loadline.backpressure;

import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import java.util.Arrays;
import java.util.Comparator;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The waiters in order of rank, and the rules on who stays and who goes next. Not thread-safe. */
final class Lanes {
    /** Each priority has one lane for first tries and, below it, one for retries. */
    private static final int COUNT = 2 * Priority.values().length;

    private final Lane[] lanes = new Lane[COUNT];
    private int size;

    private static final class Lane {
        final TreeSet<Waiter> waiters = new TreeSet<>(Comparator.comparingLong(Waiter::arrival));
        final Depth depth;

        Lane(Depth depth) {
            this.depth = depth;
        }
    }

    Lanes(int capacity, boolean adaptive) {
        Arrays.setAll(lanes, rank -> new Lane(new Depth(capacity, adaptive)));
    }

    /** Zero is the most valuable. */
    @SuppressWarnings("EnumOrdinal") // Priorities are declared in order of value.
    static int rank(RequestContext request) {
        return 2 * request.priority().ordinal() + (request.attempt() > 1 ? 1 : 0);
    }

    int size() {
        return size;
    }

    /** How many may be waiting, in all, once a request of this rank has joined. */
    int capacity(int rank) {
        int capacity = Integer.MAX_VALUE;
        for (int above = 0; above <= rank; above++) {
            capacity = Math.min(capacity, lanes[above].depth.capacity());
        }
        return capacity;
    }

    boolean contains(Waiter waiter) {
        return lanes[waiter.rank()].waiters.contains(waiter);
    }

    void add(Waiter waiter, long nowNanos) {
        lanes[waiter.rank()].waiters.add(waiter);
        resized(waiter.rank(), nowNanos);
    }

    boolean remove(Waiter waiter, long nowNanos) {
        boolean removed = lanes[waiter.rank()].waiters.remove(waiter);
        if (removed) {
            resized(waiter.rank(), nowNanos);
        }
        return removed;
    }

    /** In order of arrival, until something is refused. Then newest first, so that what is served is still fast. */
    @Nullable
    Waiter mostValuable() {
        for (Lane lane : lanes) {
            if (!lane.waiters.isEmpty()) {
                return lane.depth.isOverloaded() ? lane.waiters.last() : lane.waiters.first();
            }
        }
        return null;
    }

    /** The oldest of the lowest rank: its caller is the likeliest to have given up. */
    @Nullable
    Waiter leastValuable() {
        for (int rank = COUNT - 1; rank >= 0; rank--) {
            if (!lanes[rank].waiters.isEmpty()) {
                return lanes[rank].waiters.first();
            }
        }
        return null;
    }

    /** A slot went to this rank, so the ranks above it had no use for it. */
    void onGrant(int rank) {
        for (int other = 0; other < COUNT; other++) {
            lanes[other].depth.onGrant();
            if (other < rank) {
                lanes[other].depth.onIdleSlot();
            }
        }
    }

    void onIdleSlot() {
        onGrant(COUNT);
    }

    void onRefusal(int rank, long nowNanos) {
        for (int below = rank; below < COUNT; below++) {
            lanes[below].depth.onRefusal(nowNanos);
        }
    }

    void onTimeout(int rank, long nowNanos) {
        onRefusal(rank, nowNanos);
        lanes[rank].depth.onTimeout(nowNanos);
    }

    void update(long nowNanos, boolean limitIsProven) {
        for (Lane lane : lanes) {
            lane.depth.update(nowNanos, limitIsProven);
        }
    }

    boolean isOverloaded() {
        return lanes[COUNT - 1].depth.isOverloaded();
    }

    private void resized(int changedRank, long nowNanos) {
        size = 0;
        for (int rank = 0; rank < COUNT; rank++) {
            size += lanes[rank].waiters.size();
            if (rank >= changedRank) {
                lanes[rank].depth.onLength(size, nowNanos);
            }
        }
    }
}
