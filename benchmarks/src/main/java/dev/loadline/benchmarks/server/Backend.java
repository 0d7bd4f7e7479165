package dev.loadline.benchmarks.server;

import java.util.concurrent.locks.LockSupport;

/** The work behind a server's requests. */
public interface Backend {
    /** Does the work on this thread, as a servlet would. */
    void run(String path) throws InterruptedException;

    /** Does the work on another thread, as a Netty handler must. */
    void submit(String path, Runnable done);

    /** The run has reached its onset. */
    default void change() {}

    static void sleep(double nanos) {
        long endNanos = System.nanoTime() + (long) nanos;
        while (endNanos - System.nanoTime() > 0) {
            LockSupport.parkNanos(endNanos - System.nanoTime());
        }
    }
}
