package dev.loadline.retry;

import dev.loadline.core.Admission;
import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Decision;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Ticket;
import dev.loadline.core.Time;
import dev.loadline.retry.CallerListener.Kind;
import dev.loadline.retry.CallerListener.Result;
import dev.loadline.retry.internal.Backoff;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call and its attempts: the engine behind every wrapper. It never blocks; {@link #await()} only lends it a thread.
 *
 * <p>A result is either delivered or given up in the moment that it is reported, so no response is ever held through a backoff.
 * The state of the call and of its attempts is guarded by this object's monitor, in which no user's code runs.
 */
public final class Call<T extends @Nullable Object> {
    /** The caller keeps this much of its time, or a twentieth if that is less, so that it can still answer. */
    private static final long MARGIN_NANOS = TimeUnit.MILLISECONDS.toNanos(3);

    /** A blocking hedge holds a helper thread. Most of those must stay free for the timeouts that end it. */
    private static final Semaphore BLOCKING_HEDGES = new Semaphore(64);

    final Link link;
    final RequestContext context;
    final long startNanos;

    /** When every attempt must have ended. */
    final long dueNanos;

    /** The caller's deadline is shorter than the destination's timeout. */
    final boolean hurried;

    /** The servers that attempts have gone to, if the destination has replicas. Guarded by the monitor. */
    List<String> tried = List.of();

    private final Repeat repeat;
    private final Operation<T> operation;

    /** An attempt counts from when it is decided on, through its backoff and its wait for a slot. */
    private @Nullable Attempt<T> current;

    private @Nullable Attempt<T> hedge;

    /** A response that was given up has until the next attempt to drain, which saves its connection. */
    private @Nullable Attempt<T> draining;

    private @Nullable Attempt<T> winner;
    private int sends;
    private boolean retriesSpent;
    private boolean decided;
    private Time.@Nullable Timer alarm;
    private Time.@Nullable Timer hedgeTimer;

    private @Nullable Thread waiter;
    private volatile @Nullable CompletableFuture<T> future;
    private volatile @Nullable Attempt<T> waitersTurn;
    private volatile boolean delivered;
    private @Nullable T result;
    private @Nullable Throwable failure;

    /** Makes attempts. */
    @FunctionalInterface
    public interface Operation<T extends @Nullable Object> {
        /**
         * Starts an attempt, in its {@link RequestContext}, and sees to it that its end is reported. Under {@link #await()} this may
         * block. An exception is reported as {@link Attempt#fail} would.
         */
        void start(Attempt<T> attempt) throws Exception;
    }

    Call(Link link, RequestContext context, Repeat repeat, Operation<T> operation) {
        this.link = link;
        this.context = context;
        this.repeat = repeat;
        this.operation = operation;
        this.startNanos = link.caller.time.nanos();
        long leftNanos = context.deadline().remainingNanos();
        this.hurried = leftNanos < link.policy.timeoutNanos();
        this.dueNanos = startNanos
                + (hurried || (context.deadline().isFinite() && !link.policy.capsDeadlines())
                        ? leftNanos - Math.min(MARGIN_NANOS, leftNanos / 20)
                        : link.policy.timeoutNanos());
    }

    /** Begins the call. Completing the future in any way cancels it. */
    @SuppressWarnings("FutureReturnValueIgnored") // Cancelling cannot fail.
    public CompletableFuture<T> start() {
        CompletableFuture<T> promise = new CompletableFuture<>();
        future = promise;
        begin();
        if (delivered) {
            // It was cancelled before it began.
            promise.cancel(false);
        }
        if (!promise.isDone()) {
            promise.whenComplete((value, thrown) -> abort(null, false));
        }
        return promise;
    }

    /** Makes the call, running its attempts on this thread, all but a hedge. */
    @SuppressWarnings("NullAway") // The result is null only if T allows it.
    public T await() throws Exception {
        waiter = Thread.currentThread();
        begin();
        boolean interrupted = false;
        while (!delivered) {
            Attempt<T> attempt = waitersTurn;
            if (attempt != null) {
                waitersTurn = null;
                run(attempt);
            } else if (Thread.interrupted()) {
                interrupted = true;
                abort(new InterruptedException(), false);
            } else {
                LockSupport.park(this);
            }
        }
        if (interrupted && !(failure instanceof InterruptedException)) {
            Thread.currentThread().interrupt();
        }
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure != null) {
            throw failure instanceof Exception exception ? exception : new ExecutionException(failure);
        }
        return result;
    }

    /** Like {@link #await()}, for a client that may throw only {@link IOException}s. A fault in the code stays unchecked. */
    public T awaitIo() throws IOException {
        try {
            return await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw asIoException(e);
        } catch (RejectedException | DeadlineExceededException | CancellationException e) {
            throw asIoException(e);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw asIoException(e);
        }
    }

    /** Ends the call with a {@link CancellationException}, or stops its body if that is still coming. Callable from any thread. */
    public void cancel() {
        abort(null, true);
    }

    /** A call's failure as HTTP clients throw it. The filters look for its cause. */
    public static IOException asIoException(Throwable failure) {
        if (failure instanceof IOException io) {
            return io;
        }
        IOException io = failure instanceof DeadlineExceededException
                ? new SocketTimeoutException(failure.getMessage())
                : failure instanceof InterruptedException || failure instanceof CancellationException
                        ? new InterruptedIOException("Canceled")
                        : new IOException(failure);
        return io.getCause() == null ? (IOException) io.initCause(failure) : io;
    }

    private void begin() {
        if (dueNanos - startNanos <= 0) {
            abort(timeout(), false);
            return;
        }
        link.budget.onCall(startNanos);
        Attempt<T> first = new Attempt<>(this, Kind.FIRST, 1);
        Decision decision = link.admit(context, Kind.FIRST);
        boolean open;
        synchronized (this) {
            open = !decided;
            if (open) {
                sends = 1;
                current = first;
                first.setBreaker(decision);
                alarm = link.caller.alarms.set(dueNanos, this::onAlarm);
            }
        }
        proceed(first, decision, open);
    }

    private void onAlarm() {
        abort(timeout(), true);
    }

    private DeadlineExceededException timeout() {
        return new DeadlineExceededException("The call to " + link.name + " did not end within the "
                + TimeUnit.NANOSECONDS.toMillis(dueNanos - startNanos) + " ms that it had");
    }

    private void launch(Attempt<T> attempt) {
        Decision decision = link.admit(context, attempt.kind);
        boolean open;
        synchronized (this) {
            open = attempt.setBreaker(decision);
        }
        proceed(attempt, decision, open);
    }

    /** Takes an attempt on from the throttle and the breaker, through the limit. */
    private void proceed(Attempt<T> attempt, Decision decision, boolean open) {
        if (!open) {
            if (decision instanceof Permit permit) {
                permit.release(Outcome.IGNORED);
            }
        } else if (decision instanceof Rejection rejection) {
            attempt.refuse(rejection);
        } else if (link.slots == null) {
            dispatch(attempt);
        } else {
            awaitSlot(attempt, link.slots.acquire(attempt.context()));
        }
    }

    private void awaitSlot(Attempt<T> attempt, Admission admission) {
        if (!(admission instanceof Ticket ticket)) {
            onSlot(attempt, (Decision) admission);
            return;
        }
        // A destination at its limit has no room for a hedge.
        if (attempt.isHedge()) {
            ticket.cancel();
            attempt.refuse(new Rejection(Reason.QUEUE_FULL));
        }
        attempt.onCancel(ticket::cancel);
        // The queue decides inside other calls, which a user's code must not hold up.
        ticket.onDecision(decision -> link.caller.time.scheduleAside(0, () -> onSlot(attempt, decision)));
    }

    private void onSlot(Attempt<T> attempt, Decision decision) {
        if (decision instanceof Rejection rejection) {
            attempt.refuse(rejection);
        } else if (attempt.holdSlot((Permit) decision)) {
            dispatch(attempt);
        }
    }

    private void dispatch(Attempt<T> attempt) {
        if (waiter == null || attempt.isHedge() || (attempt.kind == Kind.FIRST && link.slots == null)) {
            run(attempt);
        } else {
            waitersTurn = attempt;
            wakeWaiter();
        }
    }

    private void run(Attempt<T> attempt) {
        if (!attempt.begin()) {
            return;
        }
        if (attempt.kind == Kind.FIRST && repeat == Repeat.FREELY && link.latencies != null) {
            scheduleHedge(link.latencies.quantileNanos());
        }
        try (RequestContext.Scope scope = attempt.context().enter()) {
            operation.start(attempt);
        } catch (Exception | Error e) {
            attempt.fail(e);
        }
    }

    private void scheduleHedge(long delayNanos) {
        if (delayNanos < dueNanos - startNanos) {
            synchronized (this) {
                hedgeTimer = decided ? null : link.caller.time.scheduleAside(delayNanos, this::onHedgeDue);
            }
        }
    }

    private void onHedgeDue() {
        if (!link.welcomesHedge() || (waiter != null && !BLOCKING_HEDGES.tryAcquire())) {
            return;
        }
        try {
            Attempt<T> attempt;
            synchronized (this) {
                if (decided || sends > 1 || link.policy.attempts() == 1) {
                    return;
                }
                attempt = link.budget.trySpend(link.caller.time.nanos())
                        ? new Attempt<>(this, Kind.HEDGE, ++sends)
                        : null;
                hedge = attempt;
            }
            if (attempt == null) {
                link.caller.tell(listener -> listener.onBudgetSpent(link.name));
            } else {
                launch(attempt);
            }
        } finally {
            if (waiter != null) {
                BLOCKING_HEDGES.release();
            }
        }
    }

    /** Returns whether this result is the call's. */
    boolean onEnd(Attempt<T> attempt, @Nullable T value, @Nullable Throwable thrown, Verdict verdict) {
        Attempt<T> rival;
        Attempt<T> drained;
        Attempt<T> retry = null;
        long waitNanos = -1;
        boolean last;
        synchronized (this) {
            if (!attempt.markOver()) {
                return false;
            }
            rival = attempt == current ? hedge : current;
            current = rival;
            hedge = null;
            drained = draining;
            if (verdict.result() != Result.ANSWERED) {
                sends += attempt.resends();
                retriesSpent |= verdict.retry() == Verdict.Retry.FORBIDDEN
                        || attempt.context().retryMark().isSet();
                waitNanos = rival == null ? retryWaitNanos(attempt, verdict) : -1;
                if (waitNanos >= 0 && link.budget.trySpend(link.caller.time.nanos())) {
                    retry = new Attempt<>(this, Kind.RETRY, ++sends);
                    current = retry;
                }
            }
            last = verdict.result() == Result.ANSWERED || current == null;
            draining = last ? null : attempt;
            if (last) {
                decided = true;
                winner = attempt;
                current = null;
                if (rival != null) {
                    rival.markAborted();
                }
            }
        }
        attempt.settle(verdict, thrown, last && thrown == null);
        if (drained != null) {
            drained.stop(null);
        }
        if (retry != null) {
            backOff(retry, waitNanos);
        }
        if (!last) {
            return false;
        }
        if (waitNanos >= 0) {
            link.caller.tell(listener -> listener.onBudgetSpent(link.name));
        }
        if (verdict.result() != Result.ANSWERED
                && (retriesSpent || sends > 1 || (verdict.allowsRetry(repeat) && link.policy.attempts() > 1))) {
            context.retryMark().set();
        }
        if (rival != null) {
            rival.abandon(Verdict.IGNORED, null);
        }
        if (hedgeTimer != null) {
            hedgeTimer.cancel();
        }
        if (thrown != null || !attempt.isBodyOpen()) {
            disarm();
        }
        if (deliver(value, thrown)) {
            return true;
        }
        cancel();
        return false;
    }

    /** Exponential, with full jitter. Negative if there is to be no retry. */
    private long retryWaitNanos(Attempt<T> failed, Verdict verdict) {
        // What the library resent after this attempt, it may resend after the next.
        if (retriesSpent
                || !verdict.allowsRetry(repeat)
                || sends + failed.resends() >= link.policy.attempts()
                || !link.welcomesRetry(context.priority())) {
            return -1;
        }
        long leftNanos = dueNanos - link.caller.time.nanos() - verdict.leastWaitNanos();
        long rangeNanos = Math.min(Backoff.rangeNanos(sends), leftNanos / 2);
        return leftNanos <= 0
                ? -1
                : verdict.leastWaitNanos() + (long) (link.caller.random.getAsDouble() * (double) rangeNanos);
    }

    private void backOff(Attempt<T> retry, long waitNanos) {
        retry.whileBackingOff(link.caller.time.scheduleAside(waitNanos, () -> {
            Attempt<T> drained;
            synchronized (this) {
                drained = draining;
                draining = null;
            }
            if (drained != null) {
                drained.stop(null);
            }
            launch(retry);
        }));
    }

    /**
     * Ends the call from outside.
     *
     * @param cause null for a cancellation
     * @param evenBody if a result has been delivered, stop its body
     */
    private void abort(@Nullable Exception cause, boolean evenBody) {
        List<Attempt<T>> attempts;
        boolean undecided;
        synchronized (this) {
            undecided = !decided;
            if (!undecided && !(evenBody && winner != null && winner.isBodyOpen())) {
                return;
            }
            decided = true;
            attempts = Stream.of(current, hedge, draining, winner)
                    .filter(Objects::nonNull)
                    .toList();
            // Under the lock, so that what cancelling makes them report is not taken for the result.
            attempts.forEach(Attempt::markAborted);
        }
        Exception why = cause != null ? cause : new CancellationException();
        boolean late = why instanceof DeadlineExceededException;
        attempts.forEach(attempt -> attempt.abandon(late ? Verdict.TIMED_OUT : Verdict.IGNORED, why));
        disarm();
        if (hedgeTimer != null) {
            hedgeTimer.cancel();
        }
        if (undecided) {
            if (late && sends > 1) {
                context.retryMark().set();
            }
            deliver(null, why);
        }
    }

    void onBodyEnd(Attempt<T> attempt) {
        boolean won;
        synchronized (this) {
            won = attempt == winner;
        }
        if (won) {
            disarm();
        }
    }

    private void disarm() {
        if (alarm != null) {
            alarm.cancel();
        }
    }

    @SuppressWarnings("NullAway") // The value is null only if T allows it.
    private boolean deliver(@Nullable T value, @Nullable Throwable thrown) {
        result = value;
        failure = thrown;
        if (future == null) {
            delivered = true;
            wakeWaiter();
        }
        CompletableFuture<T> promise = future;
        return promise == null || (thrown == null ? promise.complete(value) : promise.completeExceptionally(thrown));
    }

    private void wakeWaiter() {
        if (waiter != Thread.currentThread()) {
            LockSupport.unpark(waiter);
        }
    }
}
