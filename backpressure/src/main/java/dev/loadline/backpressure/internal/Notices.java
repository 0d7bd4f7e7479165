package dev.loadline.backpressure.internal;

import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Runs what was decided under a lock, after the lock. A receiver may release its permit at once and so decide the next
 * waiter, and so on through the whole queue; nested batches therefore join the outermost loop instead of recursing.
 */
final class Notices {
    private static final ThreadLocal<@Nullable Queue<Runnable>> RUNNING = new ThreadLocal<>();

    private Notices() {}

    static void run(Queue<Runnable> notices) {
        if (notices.isEmpty()) {
            return;
        }
        Queue<Runnable> outer = RUNNING.get();
        if (outer != null) {
            outer.addAll(notices);
            return;
        }
        RUNNING.set(notices);
        try {
            while (!notices.isEmpty()) {
                notices.remove().run();
            }
        } finally {
            RUNNING.remove();
        }
    }
}
