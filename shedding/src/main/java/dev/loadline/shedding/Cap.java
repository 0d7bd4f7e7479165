package dev.loadline.shedding;

import java.util.concurrent.atomic.AtomicInteger;

/** A count that never passes its bound. Nobody waits for it. */
final class Cap {
    private final int bound;
    private final AtomicInteger count;

    /** Caps with different bounds may share a count. */
    Cap(int bound, AtomicInteger count) {
        this.count = count;
        this.bound = bound;
    }

    boolean tryEnter() {
        return count.getAndUpdate(n -> n < bound ? n + 1 : n) < bound;
    }

    void leave() {
        count.decrementAndGet();
    }
}
