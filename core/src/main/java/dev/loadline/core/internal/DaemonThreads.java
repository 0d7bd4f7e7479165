package dev.loadline.core.internal;

import java.util.concurrent.ThreadFactory;

/** Makes the threads that Loadline starts on demand. */
public final class DaemonThreads {
    private DaemonThreads() {}

    /** Whichever request happens to start such a thread leaves neither its thread-locals nor its class loader on it. */
    public static ThreadFactory named(String name) {
        return task -> {
            Thread thread = new Thread(null, task, name, 0, false);
            thread.setContextClassLoader(DaemonThreads.class.getClassLoader());
            thread.setDaemon(true);
            return thread;
        };
    }
}
