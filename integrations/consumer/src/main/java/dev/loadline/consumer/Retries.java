package dev.loadline.consumer;

import dev.loadline.core.RejectedException;
import dev.loadline.core.internal.Causes;
import dev.loadline.core.internal.Durations;
import dev.loadline.retry.internal.Backoff;
import dev.loadline.retry.internal.Budget;
import java.util.concurrent.TimeUnit;

/** When a message is tried again, and when no more. Not thread-safe. */
final class Retries {
    private static final long LONGEST_RETRY_AFTER_NANOS = TimeUnit.MINUTES.toNanos(5);

    private final ConsumerBuilder settings;
    private final boolean replay;
    private final Budget budget;
    private final Blame blame;
    private long count;

    Retries(ConsumerBuilder settings, boolean replay) {
        this.settings = settings;
        this.replay = replay;
        this.budget = new Budget(settings.time.nanos());
        this.blame = new Blame(settings.attempts, settings.time);
    }

    long count() {
        return count;
    }

    /** See {@link Blame#onStart}. */
    long onStart(Job job) {
        if (job.attempts++ == 0) {
            budget.onCall(settings.time.nanos());
        } else {
            count++;
        }
        return blame.onStart();
    }

    /** See {@link Blame#onSuccess}. */
    boolean onSuccess(Job job, long call) {
        return blame.onSuccess(job.trail, call);
    }

    static long retryAfterNanos(RejectedException refusal) {
        return Math.min(LONGEST_RETRY_AFTER_NANOS, Durations.clampedNanos(refusal.retryAfter()));
    }

    /** Returns the wait. Being held back is never a message's fault, so it costs neither an attempt nor budget. */
    long onRefused(Job job, RejectedException refusal) {
        return retryAfterNanos(refusal) + jittered(Backoff.rangeNanos(job.attempts));
    }

    /** Returns the wait. No message may be dropped, so one that the budget denies is tried again too, but much later. */
    long onFailure(Job job, Throwable failure, boolean breakerClosed) {
        blame.onFailure(job.trail, !Causes.isFailureToConnect(failure), breakerClosed);
        return budget.trySpend(settings.time.nanos())
                ? jittered(Backoff.rangeNanos(job.trail.failures))
                : Backoff.LONGEST_NANOS / 2 + jittered(Backoff.LONGEST_NANOS);
    }

    /** Ask after the wait, when others have had their chance to fail too. */
    boolean isPoison(Job job, Throwable failure, boolean breakerClosed) {
        // In a replay all may be poison, and a mistake only puts a message back where it was.
        return replay
                ? job.trail.failures >= settings.attempts && !Causes.isFailureToConnect(failure)
                : blame.isPoison(job.trail, breakerClosed);
    }

    private long jittered(long rangeNanos) {
        return (long) (settings.random.getAsDouble() * (double) rangeNanos);
    }
}
