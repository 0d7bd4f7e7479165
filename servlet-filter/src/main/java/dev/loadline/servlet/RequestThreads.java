package dev.loadline.servlet;

import dev.loadline.backpressure.ThreadUse;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Counts the container's threads that are inside the filter, and knows or assumes how many there are. Thread-safe. */
final class RequestThreads {
    private static final int TOMCAT_AND_JETTY = 200;

    private final AtomicInteger busy = new AtomicInteger();
    private volatile int assumedSize = TOMCAT_AND_JETTY;

    /** {@code serverInfo} is what the servlet context calls the container. */
    void assumeDefaultsOf(String serverInfo) {
        if (serverInfo.contains("Undertow")) {
            assumedSize = 8 * Math.max(2, Runtime.getRuntime().availableProcessors());
        }
    }

    void enter() {
        if (busy.incrementAndGet() > assumedSize) {
            assumedSize = Integer.MAX_VALUE;
        }
    }

    void leave() {
        busy.decrementAndGet();
    }

    /** For the calling thread. Null for a virtual one, since those do not run out. */
    @Nullable
    ThreadUse use() {
        if (Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread")) {
            return null;
        }
        Workers.Task task = Workers.current();
        return new ThreadUse(busy.get(), task == null ? assumedSize : task.poolSize, task == null);
    }
}
