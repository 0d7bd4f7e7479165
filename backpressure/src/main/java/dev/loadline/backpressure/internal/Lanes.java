package dev.loadline.backpressure.internal;

import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.limiter.Limiter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The waiters in order of rank, and the rules on who stays and who goes next. Not thread-safe.
 *
 * <p>Each rank is judged by the demand of those that rank at least as high. Critical work therefore keeps its full depth
 * for as long as it alone fits.
 */
final class Lanes {
    /** Each priority has a lane for each standing of first tries and, below those, the same for retries. */
    private static final int PER_PRIORITY = 2 * Fairness.STANDINGS;

    private static final int COUNT = PER_PRIORITY * Priority.values().length;

    private final Fairness[] fairness = new Fairness[Priority.values().length];
    private final Lane[] lanes = new Lane[COUNT];
    private final Limiter limiter;
    private int size;

    private static final class Lane {
        final TreeSet<Waiter> waiters = new TreeSet<>(Comparator.comparingLong(Waiter::arrival));
        final Depth depth;
        final Backlog backlog;

        Lane(Depth depth, Backlog backlog) {
            this.depth = depth;
            this.backlog = backlog;
        }
    }

    Lanes(Limiter limiter) {
        this.limiter = limiter;
        Arrays.setAll(fairness, priority -> new Fairness());
        Arrays.setAll(lanes, rank -> new Lane(new Depth(), new Backlog(limiter)));
    }

    void resize(int capacity, boolean adaptive) {
        for (Lane lane : lanes) {
            lane.depth.resize(capacity, adaptive);
        }
    }

    /** Counts the request, and gives it its rank. Zero is the most valuable. */
    @SuppressWarnings("EnumOrdinal") // Priorities are declared in order of value.
    int rank(RequestContext request, @Nullable String tenant, int kind, long nowNanos) {
        int first = PER_PRIORITY * request.priority().ordinal() + (request.attempt() > 1 ? Fairness.STANDINGS : 0);
        boolean shedding = isOverloaded(first + Fairness.ORDINARY);
        int standing =
                fairness[first / PER_PRIORITY].standing(tenant, kind, limiter.recentNanos(kind), shedding, nowNanos);
        return first + (isOverloaded() || size > Depth.FEW ? standing : Fairness.ORDINARY);
    }

    static boolean isBelowNormal(int rank) {
        return rank >= 2 * PER_PRIORITY;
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
        onArrival(waiter.rank());
    }

    void onTurnedAway(int rank, long nowNanos) {
        onArrival(rank);
        onRefusal(rank, nowNanos);
    }

    private void onArrival(int arrived) {
        for (int rank = arrived; rank < COUNT; rank++) {
            lanes[rank].backlog.onArrival();
        }
    }

    boolean remove(Waiter waiter, long nowNanos) {
        boolean removed = lanes[waiter.rank()].waiters.remove(waiter);
        if (removed) {
            resized(waiter.rank(), nowNanos);
        }
        return removed;
    }

    /** In order of arrival, until not everyone will be served. Then newest first, so that what is served is still fast. */
    @Nullable
    Waiter mostValuable() {
        for (int rank = 0; rank < COUNT; rank++) {
            Lane lane = lanes[rank];
            if (!lane.waiters.isEmpty()) {
                boolean newestFirst = lane.depth.isOverloaded()
                        ? !lane.depth.isShallow() || lane.waiters.size() > Depth.FEW
                        : limiter.isAdapting() && rank >= PER_PRIORITY && lane.backlog.isSwelling();
                return newestFirst ? lane.waiters.last() : lane.waiters.first();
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

    /** The ranks above this one had no use for the slot; nobody had for the share {@code idleness}. */
    void onGrant(int granted, double idleness) {
        fairness[granted / PER_PRIORITY].onGrant();
        for (int rank = 0; rank < COUNT; rank++) {
            lanes[rank].depth.onGrant(rank < granted ? 1 : idleness);
            if (rank >= granted) {
                lanes[rank].backlog.onGrant();
            }
        }
    }

    void onRefusal(int refused, long nowNanos) {
        for (int rank = refused; rank < COUNT; rank++) {
            lanes[rank].depth.onRefusal(nowNanos);
        }
    }

    void onLastingOverload(int overloaded, long nowNanos) {
        for (int rank = overloaded; rank < COUNT; rank++) {
            lanes[rank].depth.onLastingOverload(nowNanos);
            lanes[rank].backlog.reset(nowNanos);
        }
    }

    void update(long nowNanos) {
        long patienceNanos = limiter.patienceNanos();
        int length = 0;
        for (int rank = 0; rank < COUNT; rank++) {
            length += lanes[rank].waiters.size();
            lanes[rank].depth.update(nowNanos, length, patienceNanos);
            if (lanes[rank].backlog.isLasting(nowNanos) && (length > Depth.FEW || !lanes[rank].depth.isShallow())) {
                onLastingOverload(rank, nowNanos);
            }
        }
    }

    boolean isOverloaded(int rank) {
        return lanes[rank].depth.isOverloaded();
    }

    boolean isOverloaded() {
        return isOverloaded(COUNT - 1);
    }

    private void resized(int changedRank, long nowNanos) {
        size = 0;
        for (int rank = 0; rank < COUNT; rank++) {
            size += lanes[rank].waiters.size();
            if (rank >= changedRank) {
                lanes[rank].backlog.onLength(size, nowNanos);
            }
        }
    }
}
