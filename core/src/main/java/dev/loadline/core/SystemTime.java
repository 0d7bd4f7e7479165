package dev.loadline.core;

import com.sun.management.OperatingSystemMXBean;
import dev.loadline.core.internal.DaemonThreads;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Delayed;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Real time. Its daemon threads exist only while tasks are pending, so there is nothing to shut down. */
final class SystemTime implements Time {
    static final SystemTime INSTANCE = new SystemTime();

    private static final int MOST_HELPERS = 256;
    private static final int TIMER_IDLE_SECONDS = 1;
    private static final int HELPER_IDLE_SECONDS = 5;

    /** Longer than the last timers of whatever has just been closed. */
    private static final Duration TIDYING_TIME = Duration.ofMillis(1200);

    private static final long HELPER_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final Logger LOG = LoggerFactory.getLogger(SystemTime.class);

    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(1, tracked("loadline-timer"));

    private final OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private final int processors = Runtime.getRuntime().availableProcessors();

    private final ThreadPoolExecutor helpers = new ThreadPoolExecutor(
            0,
            MOST_HELPERS,
            HELPER_IDLE_SECONDS,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            tracked("loadline-helper"));

    private SystemTime() {
        executor.setRemoveOnCancelPolicy(true);
        executor.setKeepAliveTime(TIMER_IDLE_SECONDS, TimeUnit.SECONDS);
        executor.allowCoreThreadTimeOut(true);
    }

    @Override
    public long nanos() {
        return System.nanoTime();
    }

    @Override
    public long processorNanos() {
        return system.getProcessCpuTime() / processors;
    }

    @Override
    public Timer schedule(long delayNanos, Runnable task) {
        ScheduledFuture<?> future = executor.schedule(() -> run(task), delayNanos, TimeUnit.NANOSECONDS);
        return () -> future.cancel(false);
    }

    @Override
    public Timer scheduleAside(long delayNanos, Runnable task) {
        return schedule(delayNanos, () -> {
            try {
                helpers.execute(() -> run(task));
            } catch (RejectedExecutionException allBusy) {
                scheduleAside(HELPER_WAIT_NANOS, task);
            }
        });
    }

    private ThreadFactory tracked(String name) {
        return task -> {
            Thread thread = DaemonThreads.named(name).newThread(task);
            threads.removeIf(other -> other.getState() == Thread.State.TERMINATED);
            threads.add(thread);
            return thread;
        };
    }

    @Override
    public void tidy() {
        if (threads.contains(Thread.currentThread())) {
            return;
        }
        Deadline patience = Deadline.after(TIDYING_TIME, this);
        executor.setKeepAliveTime(1, TimeUnit.MILLISECONDS);
        helpers.setKeepAliveTime(1, TimeUnit.MILLISECONDS);
        try {
            while (threads.stream().anyMatch(Thread::isAlive) && !patience.isExpired() && !hasTaskAfter(patience)) {
                Thread.sleep(1);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            executor.setKeepAliveTime(TIMER_IDLE_SECONDS, TimeUnit.SECONDS);
            helpers.setKeepAliveTime(HELPER_IDLE_SECONDS, TimeUnit.SECONDS);
        }
    }

    /** Such a task is for something that is still in use, and the thread stays for it. */
    private boolean hasTaskAfter(Deadline moment) {
        return executor.getQueue().stream()
                .anyMatch(task -> ((Delayed) task).getDelay(TimeUnit.NANOSECONDS) > moment.remainingNanos());
    }

    private static void run(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            LOG.error("A timer task failed", e);
        }
    }
}
