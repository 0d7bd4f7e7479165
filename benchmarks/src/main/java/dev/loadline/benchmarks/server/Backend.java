package dev.loadline.benchmarks.server;

/** The work behind a server's requests. */
public interface Backend {
    /** Does the work on this thread, as a servlet would. */
    void run(String path) throws InterruptedException;

    /** Does the work on another thread, as a Netty handler must. */
    void submit(String path, Runnable done);
}
