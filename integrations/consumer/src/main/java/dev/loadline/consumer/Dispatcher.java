package dev.loadline.consumer;

import static dev.loadline.core.internal.Locks.locked;

import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Outcome;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Causes;
import dev.loadline.core.internal.Faults;
import dev.loadline.retry.internal.Backoff;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes each message from its arrival to exactly one end. Thread-safe: one lock guards all its parts, and no handler runs under it. */
final class Dispatcher implements Source.Intake {
    private static final Logger LOG = LoggerFactory.getLogger(LoadlineConsumer.class);

    /** How long a rebalance or a shutdown waits for running messages. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(30);

    private static final int STUCK_FAILURES = 30;
    private static final int TELLING_REFUSALS = 3;

    private enum End {
        DONE,
        DEAD_LETTERED,
        STALE,
        HANDED_BACK
    }

    private final String name;
    private final ConsumerBuilder settings;
    private final boolean replay;
    private final Time time;
    private final Workers workers;
    private final Faults handlerFaults;
    private final Faults deadLetterFaults;

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition hungry = lock.newCondition();
    private final Condition settled = lock.newCondition();
    private final Buffer buffer = new Buffer();
    private final Pace pace;
    private final Retries retries;
    private final Map<End, Long> ended = new EnumMap<>(End.class);
    private long received;

    private int failing;
    private boolean stopping;
    private boolean outage;
    private Audit.State state = Audit.State.RUNNING;

    Dispatcher(String name, ConsumerBuilder settings, boolean replay, Workers workers) {
        this.name = name;
        this.settings = settings;
        this.replay = replay;
        this.time = settings.time;
        this.workers = workers;
        this.handlerFaults = new Faults(LoadlineConsumer.class, "The handler of " + name);
        this.deadLetterFaults = new Faults(
                LoadlineConsumer.class,
                "Writing a dead letter of " + name + " to " + settings.source.deadLetterTopic()
                        + ", which will be tried again,");
        this.pace = new Pace(name, Math.min(settings.maxConcurrency, settings.bufferRecords), time);
        this.retries = new Retries(settings, replay);
    }

    @Override
    public boolean isOrdered() {
        return settings.ordered;
    }

    @Override
    public boolean isReplay() {
        return replay;
    }

    @Override
    public int bufferRecords() {
        return settings.bufferRecords;
    }

    @Override
    public boolean hasRoom() {
        return locked(lock, () -> wants(1));
    }

    private boolean wants(double ofAppetite) {
        return !stopping
                && buffer.jobs().size() < settings.bufferRecords
                // One huge message must leave room for a witness.
                && (buffer.bytes() < settings.bufferBytes || buffer.jobs().size() == 1)
                && buffer.ready() < ofAppetite * pace.appetite()
                && !pace.isPaused();
    }

    @Override
    public void awaitRoom() throws InterruptedException {
        lock.lock();
        try {
            long leftNanos = PATIENCE.toNanos();
            while (leftNanos > 0 && !wants(0.5)) {
                leftNanos = hungry.awaitNanos(leftNanos);
            }
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void add(Message message, Source.Receipt receipt) {
        Job job = new Job(replay ? DeadLetters.restore(message) : message, receipt, settings.ordered);
        change(() -> {
            received++;
            buffer.add(job);
        });
    }

    /** Must be called about every {@link #PATIENCE}. */
    void tick(boolean brokerFaulty) {
        change(() -> {
            pace.tick();
            Audit.State now = brokerFaulty
                    ? Audit.State.BROKER_FAULT
                    : pace.isPaused() ? Audit.State.PAUSED : Audit.State.RUNNING;
            if (!outage && pace.isPaused() && !pace.isBreakerClosed()) {
                outage = true;
                LOG.warn(
                        "Consumer {} pauses, because most messages are failing. It keeps {} to try again",
                        name,
                        buffer.jobs().size());
            } else if (outage && pace.isBreakerClosed()) {
                outage = false;
                LOG.info("Consumer {} has resumed", name);
            }
            state = now;
        });
    }

    /** Makes a change under the lock, and starts whatever it has made possible. */
    private void change(Runnable change) {
        lock.lock();
        try {
            change.run();
            while (!stopping && startNext()) {}
            if (lock.hasWaiters(hungry) && wants(0.5)) {
                hungry.signal();
            }
        } finally {
            lock.unlock();
        }
    }

    private boolean startNext() {
        // What has failed before may be poison, and so is a poor trial of the downstream.
        Job job = buffer.peek(!pace.isBreakerClosed());
        if (job == null) {
            pace.onNothingReady();
            return false;
        }
        if (isStale(job.message)) {
            buffer.take(job);
            deadLetter(job, null, 1);
            return true;
        }
        Pace.Turn turn = pace.tryStart();
        if (turn == null) {
            return false;
        }
        buffer.take(job);
        job.active = true;
        long call = retries.onStart(job);
        workers.handle(job, failure -> change(() -> onEnd(job, turn, call, failure)));
        return true;
    }

    private boolean isStale(Message message) {
        Duration maxAge = settings.maxAge;
        return maxAge != null
                && !replay
                && Duration.between(message.published(), Clock.systemUTC().instant())
                                .compareTo(maxAge)
                        > 0;
    }

    private void onEnd(Job job, Pace.Turn turn, long call, @Nullable Throwable failure) {
        job.active = false;
        RejectedException refusal = failure == null ? null : Causes.find(failure, RejectedException.class);
        if (failure == null) {
            pace.onSuccess(turn);
            boolean recovered = retries.onSuccess(job, call);
            settle(job, End.DONE);
            if (recovered) {
                // If they waited, the next outage might find them first.
                buffer.jobs().stream().filter(other -> other.awaitsRetry).forEach(Dispatcher::endWait);
            }
        } else if (job.withdrawn) {
            pace.onIgnored(turn);
            settle(job, End.HANDED_BACK);
        } else if (Causes.find(failure, PoisonException.class) != null) {
            pace.onIgnored(turn);
            failing += job.trail.failures++ == 0 ? 1 : 0;
            deadLetter(job, failure, 1);
        } else if (refusal != null) {
            onRefused(job, turn, refusal);
        } else {
            onFailure(job, turn, failure);
        }
    }

    private void onRefused(Job job, Pace.Turn turn, RejectedException refusal) {
        // One that is refused again and again must not slow the others.
        long pauseNanos = pace.onRefused(turn, Retries.retryAfterNanos(refusal), ++job.refusals > TELLING_REFUSALS);
        if (pauseNanos > 0) {
            time.schedule(pauseNanos, () -> change(() -> {}));
        }
        after(job, retries.onRefused(job, refusal), () -> buffer.retry(job));
    }

    private void onFailure(Job job, Pace.Turn turn, Throwable failure) {
        handlerFaults.report(failure);
        boolean again = job.trail.failures > 0;

        failing += again ? 0 : 1;
        pace.onFailure(
                turn,
                Causes.find(failure, DeadlineExceededException.class) != null ? Outcome.TIMED_OUT : Outcome.FAILED,
                again);
        long waitNanos = retries.onFailure(job, failure, pace.isBreakerClosed());
        if (job.trail.failures % STUCK_FAILURES == 0 && buffer.jobs().iterator().next() == job) {
            LOG.warn(
                    "Consumer {} goes on retrying {}. Too little else has succeeded to tell poison from an outage; if it can never succeed, throw PoisonException",
                    name,
                    job.message);
        }

        job.awaitsRetry = true;
        after(job, waitNanos, () -> {
            job.awaitsRetry = false;
            if (retries.isPoison(job, failure, pace.isBreakerClosed())) {
                deadLetter(job, failure, 1);
            } else {
                buffer.retry(job);
            }
        });
    }

    private void after(Job job, long waitNanos, Runnable step) {
        job.nextStep = step;
        job.timer = time.schedule(
                waitNanos,
                () -> change(() -> {
                    if (job.nextStep == step) {
                        endWait(job);
                    }
                }));
    }

    private static void endWait(Job job) {
        Runnable step = job.stopWaiting();
        if (step != null) {
            step.run();
        }
    }

    /** @param cause null if the message is stale */
    private void deadLetter(Job job, @Nullable Throwable cause, int attempt) {
        job.active = true;
        workers.deadLetter(
                job,
                DeadLetters.headers(job.message, job.trail.failures, cause),
                failure -> change(() -> {
                    job.active = false;
                    if (failure == null) {
                        if (cause != null) {
                            // Other exceptions may quote the message's contents.
                            LOG.warn(
                                    "Consumer {} put {} in {}: {}",
                                    name,
                                    job.message,
                                    settings.source.deadLetterTopic(),
                                    cause instanceof PoisonException
                                            ? cause.getMessage()
                                            : cause.getClass().getName());
                        }
                        settle(job, cause == null ? End.STALE : End.DEAD_LETTERED);
                    } else if (job.withdrawn) {
                        settle(job, End.HANDED_BACK);
                    } else {
                        deadLetterFaults.report(failure);
                        after(job, Backoff.rangeNanos(attempt), () -> deadLetter(job, cause, attempt + 1));
                    }
                }));
    }

    private void settle(Job job, End how) {
        End end = job.abandoned ? End.HANDED_BACK : how;
        buffer.remove(job);
        ended.merge(end, 1L, Long::sum);
        failing -= job.trail.failures > 0 ? 1 : 0;
        if (job.withdrawn) {
            settled.signalAll();
        }
        if (end != End.HANDED_BACK) {
            job.receipt.acknowledge();
        }
    }

    @Override
    public void handBack(Predicate<Source.Receipt> which) {
        handBack(which, GRACE_NANOS);
    }

    /** A job that outlasts the grace is cancelled. It stays pending, and holds up its key, until it has really ended. */
    void handBack(Predicate<Source.Receipt> which, long graceNanos) {
        List<Job> active = new ArrayList<>();
        lock.lock();
        try {
            for (Job job : List.copyOf(buffer.jobs())) {
                if (!job.withdrawn && which.test(job.receipt)) {
                    withdraw(job, active);
                }
            }
            long leftNanos = graceNanos;
            while (leftNanos > 0 && active.stream().anyMatch(job -> job.active)) {
                leftNanos = settled.awaitNanos(leftNanos);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            active.removeIf(job -> !job.active);
            active.forEach(job -> job.abandoned = true);
            lock.unlock();
        }
        active.forEach(Job::cancel);
    }

    private void withdraw(Job job, List<Job> active) {
        job.withdrawn = true;
        job.stopWaiting();
        if (job.active) {
            active.add(job);
        } else {
            settle(job, End.HANDED_BACK);
        }
    }

    /** From now on nothing is started. */
    void stop() {
        change(() -> stopping = true);
    }

    boolean isStopping() {
        return locked(lock, () -> stopping);
    }

    void onClosed() {
        change(() -> state = Audit.State.CLOSED);
    }

    Audit audit() {
        return locked(
                lock,
                () -> new Audit(
                        name,
                        state,
                        received,
                        ended.getOrDefault(End.DONE, 0L),
                        ended.getOrDefault(End.DEAD_LETTERED, 0L),
                        ended.getOrDefault(End.STALE, 0L),
                        ended.getOrDefault(End.HANDED_BACK, 0L),
                        buffer.jobs().size(),
                        buffer.bytes(),
                        pace.running(),
                        failing,
                        retries.count(),
                        pace.limit()));
    }
}
