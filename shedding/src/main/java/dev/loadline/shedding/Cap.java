package dev.loadline.shedding;

import java.util.concurrent.atomic.AtomicInteger;

/** A count that never passes its bound. Nobody waits for it. */
final class Cap {
    private final int bound;
    private final AtomicInteger count = new AtomicInteger();

    Cap(int bound) {
        this.bound = bound;
    }

    boolean tryEnter() {
        return count.getAndUpdate(n -> n < bound ? n + 1 : n) < bound;
    }

    void leave() {
        count.decrementAndGet();
    }

    int count() {
        return count.get();
    }
}
