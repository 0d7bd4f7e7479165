package dev.loadline.benchmarks.bench;

import dev.loadline.benchmarks.server.Backend;
import dev.loadline.benchmarks.server.Front;
import dev.loadline.benchmarks.server.ServerProcess;
import dev.loadline.benchmarks.server.Transport;
import dev.loadline.benchmarks.sim.Spread;
import dev.loadline.core.Priority;
import dev.loadline.core.Time;
import dev.loadline.shedding.Gate;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** The work behind the real servers.  */
enum Work {
    /** 12 connections, each held for 25 ms. */
    POOL(12, 25),

    /** The same, but a fifth of the requests go to a dependency of their own, which hangs at the onset. */
    HUNG_ROUTE(12, 25),

    /** Beyond 12 at once, the calls slow each other down so much that throughput falls. */
    CONTENDED(12, 25),

    /** No bottleneck. */
    WIDE(150, 200),

    /** No bottleneck, and five times slower from the onset. */
    SLOWER_DEPENDENCY(20, 40),

    CPU(Runtime.getRuntime().availableProcessors(), 5),
    SHORT_CPU(Runtime.getRuntime().availableProcessors(), 0.3),

    /** Answers at once. */
    TRIVIAL(1, 0);

    final int knee;
    final double millis;

    Work(int knee, double millis) {
        this.knee = knee;
        this.millis = millis;
    }

    boolean isComputation() {
        return this == CPU || this == SHORT_CPU;
    }

    double nominalCapacity() {
        return knee * 1000 / millis;
    }

    Backend backend() {
        return new Backend() {
            private final Semaphore pool = new Semaphore(knee, true);
            private final AtomicInteger running = new AtomicInteger();
            private final Executor workers = Executors.newFixedThreadPool(200);
            private volatile boolean changed;

            @Override
            public void change() {
                changed = true;
            }

            @Override
            public void run(String path) throws InterruptedException {
                double nanos = 1e6 * millis * Spread.MILD.draw(ThreadLocalRandom.current());
                if (isComputation()) {
                    compute(nanos);
                } else if (Work.this == CONTENDED) {
                    double crowd = Math.max(1, (double) running.incrementAndGet() / knee);
                    Backend.sleep(nanos * crowd * (0.75 + 0.25 * crowd));
                    running.decrementAndGet();
                } else if (Work.this == HUNG_ROUTE && path.equals("/other")) {
                    Backend.sleep(changed ? 60e9 : nanos);
                } else if (Work.this == POOL || Work.this == HUNG_ROUTE) {
                    pool.acquire();
                    Backend.sleep(nanos);
                    pool.release();
                } else {
                    Backend.sleep(changed && Work.this == SLOWER_DEPENDENCY ? 5 * nanos : nanos);
                }
            }

            /** Work under a millisecond stays on the event loop, as it would in a real handler. */
            @Override
            public void submit(String path, Runnable done) {
                Executor executor = millis < 1 ? Runnable::run : workers;
                executor.execute(() -> {
                    try {
                        run(path);
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                    done.run();
                });
            }
        };
    }

    private static void compute(double nanos) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long endNanos = threads.getCurrentThreadCpuTime() + (long) nanos;
        while (threads.getCurrentThreadCpuTime() < endNanos) {
            long untilNanos = System.nanoTime() + 10_000;
            while (untilNanos - System.nanoTime() > 0) {}
        }
    }

    /** The server's JVM. The arguments are the transport, the work, the contender and the hand-tuned limit. */
    public static void main(String[] args) {
        Contender contender = Contender.valueOf(args[2]);
        Gate gate = contender != Contender.LOADLINE && contender != Contender.LOADLINE_BARE
                ? null
                : Gate.builder()
                        .route("critical", route -> route.path("/critical").priority(Priority.CRITICAL))
                        .build();
        ServerProcess.serve(
                Transport.valueOf(args[0]),
                valueOf(args[1]).backend(),
                new Front(
                        gate,
                        contender == Contender.LOADLINE,
                        contender.protection(Integer.parseInt(args[3]), Time.system())));
    }
}
