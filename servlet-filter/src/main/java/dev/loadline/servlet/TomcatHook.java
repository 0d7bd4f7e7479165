package dev.loadline.servlet;

import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.function.ToIntFunction;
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
            handler.setExecutor(new Timed(pool));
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

    /** Resizable, because only then does Tomcat go on reporting how many threads there are, and how many are busy. */
    private record Timed(Executor pool) implements ResizableExecutor {
        @Override
        public void execute(Runnable task) {
            pool.execute(Workers.timed(task, getMaxThreads()));
        }

        @Override
        public int getMaxThreads() {
            return figure(ThreadPoolExecutor::getMaximumPoolSize, ResizableExecutor::getMaxThreads, Integer.MAX_VALUE);
        }

        @Override
        public int getPoolSize() {
            return figure(ThreadPoolExecutor::getPoolSize, ResizableExecutor::getPoolSize, -1);
        }

        @Override
        public int getActiveCount() {
            return figure(ThreadPoolExecutor::getActiveCount, ResizableExecutor::getActiveCount, -1);
        }

        @Override
        public boolean resizePool(int coreSize, int mostSize) {
            return false;
        }

        @Override
        public boolean resizeQueue(int capacity) {
            return false;
        }

        private int figure(
                ToIntFunction<ThreadPoolExecutor> ofOwn, ToIntFunction<ResizableExecutor> ofShared, int unknown) {
            if (pool instanceof ThreadPoolExecutor own) {
                return ofOwn.applyAsInt(own);
            }
            return pool instanceof ResizableExecutor resizable ? ofShared.applyAsInt(resizable) : unknown;
        }
    }
}
