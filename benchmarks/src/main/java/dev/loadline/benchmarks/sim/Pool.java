package dev.loadline.benchmarks.sim;

import dev.loadline.core.Time;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;

/** Workers behind a first-in, first-out queue, such as a connection pool. */
public final class Pool implements Service {
    private final Time time;
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private final Set<Job> running = new LinkedHashSet<>();
    private int free;

    private final class Job {
        private final Runnable done;
        private long dueNanos;
        private Time.Timer timer = () -> {};

        Job(Runnable done) {
            this.done = done;
        }

        void endIn(long nanos) {
            timer.cancel();
            dueNanos = time.nanos() + nanos;
            timer = time.schedule(nanos, () -> {
                running.remove(this);
                addWorkers(1);
                done.run();
            });
        }
    }

    public Pool(int workers, Time time) {
        this.time = time;
        this.free = workers;
    }

    @Override
    public void start(long workNanos, Runnable done) {
        waiting.add(() -> {
            Job job = new Job(done);
            running.add(job);
            job.endIn(workNanos);
        });
        addWorkers(0);
    }

    /** Freezes every worker, busy or idle. */
    public void pause(Duration length) {
        running.forEach(job -> job.endIn(job.dueNanos - time.nanos() + length.toNanos()));
        int idle = Math.max(0, free);
        addWorkers(-idle);
        time.schedule(length.toNanos(), () -> addWorkers(idle));
    }

    /** A negative count takes workers away as they come free. */
    public void addWorkers(int count) {
        free += count;
        while (free > 0 && !waiting.isEmpty()) {
            free--;
            waiting.remove().run();
        }
    }
}
