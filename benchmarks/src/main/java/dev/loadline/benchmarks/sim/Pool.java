package dev.loadline.benchmarks.sim;

import dev.loadline.core.Time;
import java.util.ArrayDeque;
import java.util.Queue;

/** Workers behind a first-in, first-out queue, such as a connection pool. */
public final class Pool implements Service {
    private final Time time;
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private int free;

    public Pool(int workers, Time time) {
        this.time = time;
        this.free = workers;
    }

    @Override
    public void start(long workNanos, Runnable done) {
        waiting.add(() -> time.schedule(workNanos, () -> {
            addWorkers(1);
            done.run();
        }));
        addWorkers(0);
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
