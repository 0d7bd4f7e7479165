package dev.loadline.backpressure.internal;

/** Recent demand by key, in bounded memory. Keys whose hashes collide count as one. Not thread-safe. */
final class Tallies {
    private static final int BUCKETS = 512;
    private static final int HALF_LIFE_CALLS = 1024;
    private static final double EXCESS = 2.5;
    private static final int LEAST_EXCESSIVE_CALLS = 8;

    private final int[] calls = new int[BUCKETS];
    private final double[] amounts = new double[BUCKETS];

    /** Each key's unspent right to have a request count as ordinary. */
    private final double[] credits = new double[BUCKETS];

    private double total;
    private int active;
    private int age;

    /** How many keys have been seen lately. */
    int active() {
        return active;
    }

    /**
     * Counts a request, and returns whether it is excessive. A key that asks for far more than the others do on average
     * still has that average count as ordinary.
     */
    boolean add(int hash, double amount) {
        if (++age == HALF_LIFE_CALLS) {
            halve();
        }
        int bucket = Math.floorMod(hash, BUCKETS);
        active += calls[bucket]++ == 0 ? 1 : 0;
        amounts[bucket] += amount;
        total += amount;
        double others = (total - amounts[bucket]) / Math.max(1, active - 1);
        if (active == 1 || calls[bucket] < LEAST_EXCESSIVE_CALLS || amounts[bucket] <= EXCESS * others) {
            return false;
        }
        credits[bucket] += others / amounts[bucket];
        if (credits[bucket] < 1) {
            return true;
        }
        credits[bucket]--;
        return false;
    }

    private void halve() {
        age = 0;
        total = 0;
        active = 0;
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            calls[bucket] /= 2;
            amounts[bucket] = calls[bucket] == 0 ? 0 : amounts[bucket] / 2;
            total += amounts[bucket];
            active += calls[bucket] == 0 ? 0 : 1;
        }
    }
}
