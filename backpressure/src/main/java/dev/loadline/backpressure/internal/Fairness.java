package dev.loadline.backpressure.internal;

import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Decides, among requests of one priority, whose are shed first. Not thread-safe. */
final class Fairness {
    /** Standings, of which the lowest is the best. */
    static final int STANDINGS = 5;

    static final int ORDINARY = 1;
    private static final int FAVOURED = 0;
    private static final int FAVOURED_ON_GREEDY_KIND = 2;
    private static final int GREEDY_KIND = 3;

    /** Last of all, since a kind may only be popular, and its other users have done nothing wrong. */
    private static final int GREEDY_TENANT = 4;

    private static final int LEAST_TENANTS_FOR_COHORTS = 32;

    /** The cohort gets this share of what is served. Much more, and it would queue behind itself. */
    private static final double COHORT_SHARE = 0.75;

    private static final long ROTATION_NANOS = TimeUnit.MINUTES.toNanos(20);
    private static final double MEMORY_CALLS = 256;

    private final Tallies tenants = new Tallies();
    private final Tallies kinds = new Tallies();
    private double arrivals;
    private double grants;

    /**
     * Tenants are compared by their requests, and kinds by the slot time that they ask for. If many tenants are being shed, a
     * slowly rotating cohort is favoured, so that some journeys complete rather than all of them breaking.
     *
     * @param kindNanos how long calls of the kind take
     */
    int standing(@Nullable String tenant, int kind, double kindNanos, boolean shedding, long nowNanos) {
        arrivals += 1 - arrivals / MEMORY_CALLS;
        grants -= grants / MEMORY_CALLS;
        long user = mix(Objects.hashCode(tenant));
        boolean greedyTenant = tenants.add((int) user, 1);
        boolean greedyKind = kinds.add((int) mix(kind), kindNanos);
        if (greedyTenant) {
            return GREEDY_TENANT;
        }
        double place = (double) Math.floorMod((user >>> 1) + nowNanos, ROTATION_NANOS) / ROTATION_NANOS;
        boolean favoured =
                shedding && tenants.active() >= LEAST_TENANTS_FOR_COHORTS && place < COHORT_SHARE * grants / arrivals;
        if (greedyKind) {
            return favoured ? FAVOURED_ON_GREEDY_KIND : GREEDY_KIND;
        }
        return favoured ? FAVOURED : ORDINARY;
    }

    void onGrant() {
        grants++;
    }

    static long mix(int hash) {
        return new SplittableRandom(hash).nextLong();
    }
}
