package dev.loadline.benchmarks.load;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import java.io.IOException;
import java.net.URI;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;

/** Sends a plan's requests when they are due, however the server is doing. All but the pacing happens on one event loop. */
public final class Generator {
    /** A generator that falls this far behind waits for itself, rather than growing its backlog. */
    private static final int MOST_UNANSWERED = 100_000;

    private final EventLoop loop;
    private final Connections connections;
    private final Results results;
    private final Semaphore unanswered = new Semaphore(MOST_UNANSWERED);
    private long startNanos;

    /** Hears of the run as it goes. The results may be read only during these calls, or after the run. */
    public interface Progress {
        default void onStart(long startNanos) {}

        /** A tick of the results is complete. */
        default void onTick(Results results, int tick) {}

        /** The plan has run out. Returns a phase to add to it, if the run is to go on. */
        default Optional<Plan.Phase> next(Results results) {
            return Optional.empty();
        }
    }

    private Generator(Plan plan, URI server, EventLoop loop) throws IOException {
        this.loop = loop;
        this.results = new Results(plan);
        this.connections = new Connections(server, loop, results::onFailure);
    }

    /** Returns when every request has been answered or has timed out. */
    public static Results run(Plan plan, URI server, Progress progress) throws IOException, InterruptedException {
        EventLoopGroup group = new NioEventLoopGroup(1);
        try {
            return new Generator(plan, server, group.next()).run(plan, progress);
        } finally {
            group.shutdownGracefully(0, 5, TimeUnit.SECONDS).await();
        }
    }

    private Results run(Plan first, Progress progress) throws InterruptedException {
        RandomGenerator random = new SplittableRandom(first.seed());
        // Loading the generator's own classes must not count as the server's latency.
        loop.submit(Connections::loadClasses).sync();
        startNanos = System.nanoTime();
        progress.onStart(startNanos);
        Plan plan = first;
        for (int phase = 0; phase < plan.phases().size(); phase++) {
            pace(plan, phase, random, progress);
            if (phase == plan.phases().size() - 1) {
                plan = loop.submit(() -> {
                            progress.next(results).ifPresent(results::extend);
                            return results.plan();
                        })
                        .sync()
                        .getNow();
            }
        }
        long longestMillis = (plan.retries() + 1) * plan.clientTimeout().toMillis() + TimeUnit.MINUTES.toMillis(1);
        if (!unanswered.tryAcquire(MOST_UNANSWERED, longestMillis, TimeUnit.MILLISECONDS)) {
            throw new IllegalStateException("the generator lost track of some requests");
        }
        return results;
    }

    /** Poisson arrivals. */
    private void pace(Plan plan, int phase, RandomGenerator random, Progress progress) throws InterruptedException {
        double meanGapNanos = 1e9 / plan.phases().get(phase).perSecond();
        long tickNanos = Results.TICK.toNanos();
        for (long from = plan.start(phase).toNanos();
                from < plan.start(phase + 1).toNanos();
                from += tickNanos) {
            long due = from;
            while ((due += (long) Math.min((double) tickNanos, random.nextExponential() * meanGapNanos))
                    < from + tickNanos) {
                Errand errand = new Errand(phase, plan.drawEndpoint(random), due);
                sleepUntil(due);
                unanswered.acquire();
                loop.execute(errand);
            }
            sleepUntil(from + tickNanos);
            int tick = (int) (from / tickNanos);
            loop.execute(() -> progress.onTick(results, tick));
        }
    }

    private void sleepUntil(long nanos) {
        while (nanos > now()) {
            LockSupport.parkNanos(nanos - now());
        }
    }

    private long now() {
        return System.nanoTime() - startNanos;
    }

    /** What one client wants done. Its fate is that of its last try. */
    private final class Errand implements Runnable {
        private final int phase;
        private final int endpoint;
        private final long dueNanos;
        private int retries;

        Errand(int phase, int endpoint, long dueNanos) {
            this.phase = phase;
            this.endpoint = endpoint;
            this.dueNanos = dueNanos;
        }

        @Override
        public void run() {
            results.onSent(now() - dueNanos);
            if (now() - dueNanos < results.plan().clientTimeout().toNanos()) {
                send(now() - dueNanos);
            } else {
                // Its client has already given up. Skipping it lets the generator catch up, so the run ends on time.
                end(Fate.UNSENT);
            }
        }

        private void end(Fate fate) {
            results.add(phase, endpoint, fate, dueNanos, now());
            unanswered.release();
        }

        private void send(long spentNanos) {
            Plan plan = results.plan();
            long leftNanos = plan.clientTimeout().toNanos() - spentNanos;
            long giveUpAtNanos = now() + leftNanos;
            connections.send(plan.mix().get(endpoint), leftNanos, answer -> {
                // On a starved loop, an answer can be read before the timer that was due ahead of it.
                Fate fate = answer == Fate.SERVED && now() > giveUpAtNanos ? Fate.TIMED_OUT : answer;
                if (fate != Fate.SERVED && retries++ < plan.retries()) {
                    send(0);
                } else {
                    end(fate);
                }
            });
        }
    }
}
