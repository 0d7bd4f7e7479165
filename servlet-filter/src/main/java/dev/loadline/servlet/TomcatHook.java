package dev.loadline.servlet;

import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleEvent;
import org.apache.catalina.LifecycleListener;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.ProtocolHandler;
import org.apache.tomcat.util.threads.ResizableExecutor;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Shows {@link LoadlineFilter} how many threads Tomcat has, and how long requests wait for one:
 * {@code connector.addLifecycleListener(new TomcatHook())}.
 */
public final class TomcatHook implements LifecycleListener {
    private @Nullable Executor original;
    private boolean connectorsOwn;

    public TomcatHook() {}

    @Override
    public void lifecycleEvent(LifecycleEvent event) {
        if (!(event.getLifecycle() instanceof Connector connector)) {
            throw new IllegalArgumentException("TomcatHook belongs on a Connector, not on " + event.getLifecycle());
        }
        ProtocolHandler handler = connector.getProtocolHandler();
        if (event.getType().equals(Lifecycle.BEFORE_START_EVENT)) {
            connectorsOwn = handler.getExecutor() == null;
        } else if (event.getType().equals(Lifecycle.AFTER_START_EVENT)) {
            Executor pool = handler.getExecutor();
            original = pool;
            handler.setExecutor(task -> pool.execute(Workers.timed(task, size(pool))));
        } else if (event.getType().equals(Lifecycle.BEFORE_STOP_EVENT) && original != null) {
            // An executor that the connector was given is somebody else's. The connector's own one is now ours to stop.
            if (connectorsOwn && original instanceof ExecutorService own) {
                handler.setExecutor(null);
                own.shutdown();
            } else {
                handler.setExecutor(original);
            }
            original = null;
        }
    }

    private static int size(Executor pool) {
        if (pool instanceof ThreadPoolExecutor own) {
            return own.getMaximumPoolSize();
        }
        return pool instanceof ResizableExecutor resizable ? resizable.getMaxThreads() : Integer.MAX_VALUE;
    }
}
