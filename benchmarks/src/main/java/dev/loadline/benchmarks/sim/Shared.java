package dev.loadline.benchmarks.sim;

import dev.loadline.core.Time;
import dev.loadline.testkit.VirtualTime;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.DoubleUnaryOperator;

/** A resource that all running calls share evenly, so that each one slows the others down. */
public final class Shared implements Service {
    private final Time time;
    private final DoubleUnaryOperator speedup;
    private final Queue<Job> jobs = new PriorityQueue<>(Comparator.comparingDouble(Job::doneAt));

    /** How much work a call that had run from the start would have had done. */
    private double progress;

    private double workDoneNanos;
    private long updatedAtNanos;
    private Time.Timer next = () -> {};

    private record Job(double doneAt, Runnable done) {}

    /** {@code speedup} gives the total rate of work for a number of calls, with one call alone as 1. */
    private Shared(DoubleUnaryOperator speedup, Time time) {
        this.time = time;
        this.speedup = speedup;
    }

    /** The service's own processors, so that their use shows in {@link Time#processorNanos()}. */
    public static Shared cpu(int cores, VirtualTime time) {
        Shared cpu = new Shared(calls -> Math.min(calls, cores), time);
        time.processorNanos(() -> (long) (cpu.workDoneNanos / cores));
        return cpu;
    }

    /** Throughput peaks at the knee and then falls, as with lock contention. */
    public static Shared contended(int knee, Time time) {
        return new Shared(calls -> calls <= knee ? calls : knee / (1 + 0.25 * (calls - knee) / knee), time);
    }

    /** Gunther's Universal Scalability Law, coherency term only: a rounded peak of half the knee. */
    public static Shared rounded(int knee, Time time) {
        return new Shared(calls -> calls / (1 + calls * (calls - 1) / ((double) knee * knee)), time);
    }

    @Override
    public void start(long workNanos, Runnable done) {
        catchUp();
        jobs.add(new Job(progress + (double) workNanos, done));
        scheduleNext();
    }

    private void catchUp() {
        if (!jobs.isEmpty()) {
            double each = (double) (time.nanos() - updatedAtNanos) * speed();
            progress += each;
            workDoneNanos += each * jobs.size();
        }
        updatedAtNanos = time.nanos();
    }

    private void scheduleNext() {
        next.cancel();
        if (!jobs.isEmpty()) {
            next = time.schedule((long) ((jobs.element().doneAt() - progress) / speed()), () -> {
                catchUp();
                Job job = jobs.remove();
                scheduleNext();
                job.done().run();
            });
        }
    }

    private double speed() {
        return speedup.applyAsDouble(jobs.size()) / jobs.size();
    }
}
