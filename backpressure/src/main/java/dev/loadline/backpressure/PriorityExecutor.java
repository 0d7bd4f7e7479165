package dev.loadline.backpressure;

import static dev.loadline.core.internal.Locks.locked;
import static java.util.Objects.requireNonNull;

import dev.loadline.core.Deadline;
import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Checks;
import dev.loadline.core.internal.Faults;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A fixed number of threads behind a bounded queue. Each task runs in the {@link RequestContext} of the thread that
 * submitted it, the most important first, and within a priority in order of arrival.
 *
 * <p>A submitted task that is still waiting at its deadline never runs: its future fails with {@link
 * DeadlineExceededException}. When the queue is full, a newcomer evicts a less important task, whose future fails with
 * {@link RejectedException}, or else is refused with {@link RejectedExecutionException}. A task given to {@link #execute} has
 * no future to tell, so once accepted it always runs.
 */
public final class PriorityExecutor extends AbstractExecutorService {
    private final int threads;
    private final int capacity;
    private final Time time;
    private final ExecutorService pool;
    private final Faults faults = new Faults(PriorityExecutor.class, "A task");
    private final ReentrantLock lock = new ReentrantLock();
    private final TreeSet<Entry> waiting = new TreeSet<>(
            Comparator.comparing((Entry entry) -> entry.context().priority()).thenComparingLong(Entry::arrival));
    private long arrivals;
    private int busy;

    private record Entry(Runnable task, RequestContext context, long arrival) {}

    /** @param capacity how many tasks may wait */
    public PriorityExecutor(int threads, int capacity) {
        this(threads, capacity, Executors.defaultThreadFactory());
    }

    public PriorityExecutor(int threads, int capacity, ThreadFactory factory) {
        this(threads, capacity, factory, Time.system());
    }

    PriorityExecutor(int threads, int capacity, ThreadFactory factory, Time time) {
        this.threads = Checks.atLeast("threads", 1, threads);
        this.capacity = Checks.atLeast("capacity", 0, capacity);
        this.time = time;
        this.pool = Executors.newFixedThreadPool(threads, factory);
    }

    @Override
    protected <T> RunnableFuture<T> newTaskFor(Callable<T> task) {
        Deadline deadline = RequestContext.current().deadline();
        return new Job<>(() -> {
            if (deadline.isExpired()) {
                throw late();
            }
            return task.call();
        });
    }

    @Override
    protected <T> RunnableFuture<T> newTaskFor(Runnable task, T value) {
        return newTaskFor(Executors.callable(task, value));
    }

    private static DeadlineExceededException late() {
        return new DeadlineExceededException("The deadline passed before the task could start");
    }

    @Override
    public void execute(Runnable task) {
        requireNonNull(task, "task");
        Job<?> evicted = null;
        lock.lock();
        try {
            Entry entry = new Entry(task, RequestContext.current(), arrivals++);
            if (pool.isShutdown()) {
                throw refusal(Reason.SHUTTING_DOWN);
            }
            if (busy < threads) {
                pool.execute(new Shift(entry));
                busy++;
                return;
            }
            if (waiting.size() >= capacity) {
                evicted = evictBelow(entry.context().priority());
            }
            waiting.add(entry);
            if (task instanceof Job<?> job) {
                job.onQueued(entry);
            }
        } finally {
            lock.unlock();
        }
        if (evicted != null) {
            evicted.fail(new RejectedException(new Rejection(Reason.EVICTED)));
        }
    }

    private Job<?> evictBelow(Priority priority) {
        for (Entry entry : waiting.descendingSet()) {
            if (!priority.isAbove(entry.context().priority())) {
                break;
            }
            if (entry.task() instanceof Job<?> job) {
                waiting.remove(entry);
                return job;
            }
        }
        throw refusal(Reason.QUEUE_FULL);
    }

    private static RejectedExecutionException refusal(Reason reason) {
        return new RejectedExecutionException(new RejectedException(new Rejection(reason)));
    }

    /** One thread's work, from a task that it is handed until none is waiting. */
    private final class Shift implements Runnable {
        private final Entry first;

        Shift(Entry first) {
            this.first = first;
        }

        @Override
        public void run() {
            for (Entry entry = first; entry != null; entry = next()) {
                faults.contain(entry.context().wrap(entry.task()));
            }
        }
    }

    private @Nullable Entry next() {
        return locked(lock, () -> {
            // An interrupt that was meant for the last task must not reach the next.
            Thread.interrupted();
            Entry next = waiting.pollFirst();
            busy -= next == null ? 1 : 0;
            return next;
        });
    }

    @Override
    public void shutdown() {
        pool.shutdown();
    }

    /** The futures of the returned tasks are cancelled, so that nobody waits for them for ever. */
    @Override
    public List<Runnable> shutdownNow() {
        List<Runnable> unstarted = locked(lock, () -> {
            List<Runnable> tasks = Stream.concat(
                            pool.shutdownNow().stream().map(shift -> ((Shift) shift).first), waiting.stream())
                    .map(Entry::task)
                    .toList();
            waiting.clear();
            return tasks;
        });
        unstarted.forEach(task -> {
            if (task instanceof Job<?> job) {
                job.cancel(false);
            }
        });
        return unstarted;
    }

    @Override
    public boolean isShutdown() {
        return pool.isShutdown();
    }

    @Override
    public boolean isTerminated() {
        return pool.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return pool.awaitTermination(timeout, unit);
    }

    private final class Job<T> extends FutureTask<T> {
        private volatile @Nullable Entry entry;
        private volatile Time.Timer expiry = () -> {};

        Job(Callable<T> task) {
            super(task);
        }

        void onQueued(Entry queued) {
            entry = queued;
            Deadline deadline = queued.context().deadline();
            if (deadline.isFinite()) {
                expiry = time.schedule(deadline.remainingNanos(), () -> {
                    if (locked(lock, () -> waiting.remove(queued))) {
                        fail(late());
                    }
                });
            }
        }

        void fail(RuntimeException why) {
            setException(why);
        }

        @Override
        protected void done() {
            expiry.cancel();
            Entry queued = entry;
            if (queued != null && isCancelled()) {
                locked(lock, () -> waiting.remove(queued));
            }
        }
    }
}
