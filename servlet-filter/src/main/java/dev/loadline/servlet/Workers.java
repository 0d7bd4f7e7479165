package dev.loadline.servlet;

import org.jspecify.annotations.Nullable;

/** What the container hooks tell the filter about the thread that a request arrives on. */
final class Workers {
    private static final ThreadLocal<@Nullable Task> CURRENT = new ThreadLocal<>();

    private Workers() {}

    /** The task, made to note how long it waits for one of a pool's threads. */
    static Runnable timed(Runnable task, int poolSize) {
        return new Task(task, poolSize);
    }

    /** Null without a hook. */
    static @Nullable Task current() {
        return CURRENT.get();
    }

    static final class Task implements Runnable {
        final int poolSize;
        private final Runnable work;
        private final long submittedAtNanos = System.nanoTime();
        private long waitedNanos;

        private Task(Runnable work, int poolSize) {
            this.work = work;
            this.poolSize = poolSize;
        }

        @Override
        public void run() {
            waitedNanos = System.nanoTime() - submittedAtNanos;
            CURRENT.set(this);
            try {
                work.run();
            } finally {
                CURRENT.set(null);
            }
        }

        /** A task may serve several requests, of which only the first waited. The others get -1. */
        long takeWaitedNanos() {
            long nanos = waitedNanos;
            waitedNanos = -1;
            return nanos;
        }
    }
}
