package dev.loadline.servlet;

import org.eclipse.jetty.util.thread.QueuedThreadPool;

/**
 * A thread pool that shows {@link LoadlineFilter} its size, and how long requests wait for it:
 * {@code new Server(new JettyHook(200))}.
 */
public final class JettyHook extends QueuedThreadPool {
    public JettyHook(int maxThreads) {
        super(maxThreads);
    }

    /** Acceptors and selectors lease some of the threads for good. */
    @Override
    public void execute(Runnable task) {
        super.execute(Workers.timed(task, getMaxThreads() - getLeasedThreads()));
    }
}
