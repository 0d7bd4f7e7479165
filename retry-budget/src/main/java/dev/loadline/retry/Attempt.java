package dev.loadline.retry;

import dev.loadline.core.Deadline;
import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Decision;
import dev.loadline.core.Headers;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Causes;
import dev.loadline.retry.CallerListener.Kind;
import dev.loadline.retry.CallerListener.Result;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One try at a {@link Call}, as a wrapper sees it. Thread-safe. Only the first report of its end counts. */
public final class Attempt<T extends @Nullable Object> {
    final Kind kind;
    private final Call<T> call;
    private final RequestContext context;

    // Guarded by the call's monitor.
    private boolean over;
    private boolean unsettled = true;
    private boolean stopped;
    private Permit breaker = Permit.FREE;
    private Permit slot = Permit.FREE;
    private @Nullable Runnable canceller;
    private @Nullable Thread runner;

    private long startNanos;
    private boolean begun;
    private volatile Time.@Nullable Timer backoff;
    private volatile boolean bodyOpen;
    private volatile @Nullable Exception stoppedBy;
    private volatile boolean toldDeadline;
    private volatile Replicas.@Nullable Pick pick;
    private volatile @Nullable BooleanSupplier queued;
    private volatile int hops;
    private volatile int resends;

    Attempt(Call<T> call, Kind kind, int number) {
        this.call = call;
        this.kind = kind;
        RequestContext outer = call.context;
        this.context = new RequestContext(
                outer.route(),
                outer.priority(),
                Deadline.at(call.dueNanos, call.link.caller.time),
                outer.tenant(),
                number,
                outer.retryMark().forAttempt());
    }

    /** With this attempt's own deadline and number. */
    public RequestContext context() {
        return context;
    }

    /** A hedge runs beside another attempt, so it must share nothing that is not thread-safe. */
    public boolean isHedge() {
        return kind == Kind.HEDGE;
    }

    /**
     * The {@code host:port} that this attempt must go to; null if the destination has no replicas. Ask at most once.
     *
     * @throws RejectedException if there is no server to go to
     */
    @Nullable
    String chooseServer(@Nullable String key) {
        Replicas replicas = call.link.policy.replicas();
        if (replicas == null) {
            return null;
        }
        List<String> tried;
        synchronized (call) {
            tried = call.tried;
        }
        Replicas.Pick chosen = replicas.pick(key, tried);
        synchronized (call) {
            if (!over) {
                pick = chosen;
                call.tried = Stream.concat(call.tried.stream(), Stream.of(chosen.address()))
                        .toList();
                return chosen.address();
            }
        }
        chosen.end(Result.IGNORED, null);
        throw new CancellationException();
    }

    /** Call this just before a request goes out, and again for each redirect. Returns the headers to set, for this host only. */
    public Map<String, String> onSend(String host, int port) {
        if (pick == null) {
            call.link.requireNoReplicas();
        }
        synchronized (call) {
            hops = hops + 1;
        }
        toldDeadline = call.link.caller.propagatesTo(host, port);
        if (!toldDeadline) {
            return Map.of();
        }
        Map<String, String> headers = new HashMap<>(Headers.ofPriority(context));
        headers.put(
                Headers.TIMEOUT,
                TimeUnit.NANOSECONDS.toMillis(context.deadline().remainingNanos()) + "ms");
        headers.put(Headers.ATTEMPT, Integer.toString(context.attempt()));
        return headers;
    }

    /** Says how to tell that it still waits for the client's own pool. A timeout then says nothing about the destination. */
    public void queuedWhile(BooleanSupplier condition) {
        queued = condition;
    }

    /**
     * Says how to stop the work, in place of any earlier way. It runs, perhaps at once, when nobody wants the result any more, and
     * also some time after a response was given up. It must be harmless once the work has ended.
     */
    public void onCancel(Runnable action) {
        synchronized (call) {
            if (!stopped) {
                canceller = action;
                return;
            }
        }
        call.link.caller.guarded(action);
    }

    /** Call this before {@link #respond} if the body is still to come. The deadline and the slot then hold until {@link #onBodyEnd()}. */
    public void expectBody() {
        bodyOpen = true;
    }

    /** The body has ended, failed or been closed. */
    public void onBodyEnd() {
        bodyOpen = false;
        releaseSlot(Outcome.SUCCESS);
        call.onBodyEnd(this);
    }

    /**
     * Reports an HTTP response.
     *
     * @param header gives a header's values
     * @return false if the response is not wanted, and so is yours to drain or close
     */
    public boolean respond(T response, int status, Function<String, List<String>> header) {
        return end(response, null, Verdict.ofResponse(status, header, hops <= 1));
    }

    public boolean wasSent() {
        return hops > 0;
    }

    /** Reports that no response came. After a failure to connect, before any {@link #onSend}, the request is known not to have run. */
    public void fail(Throwable failure) {
        end(null, failure, Verdict.ofTransport(failure, hops > 0 || !Causes.isFailureToConnect(failure)));
    }

    /** Like {@link #fail}, for a wrapper that must call {@link #onSend} before it connects, and knows that nothing was sent after all. */
    public void failUnsent(Throwable failure) {
        end(null, failure, Verdict.ofTransport(failure, false));
    }

    /** One read from a body. It gives a negative count at the end. */
    @FunctionalInterface
    public interface BodyRead {
        long run() throws IOException;
    }

    /** Reads from a blocking body, and notices if that ends or breaks it. */
    public long read(BodyRead read) throws IOException {
        try {
            long count = read.run();
            if (count < 0) {
                onBodyEnd();
            }
            return count;
        } catch (IOException e) {
            onBodyEnd();
            throw explain(e);
        }
    }

    /** What to throw from a body that broke: the timeout, if that is what broke it. */
    public IOException explain(IOException failure) {
        Exception why = stoppedBy;
        return why == null ? failure : Call.asIoException(why);
    }

    boolean end(@Nullable T value, @Nullable Throwable failure, Verdict verdict) {
        Replicas.Pick server = pick;
        return call.onEnd(
                this, value, failure, server == null ? verdict : verdict.ofReplica(failure, server.hasAlternative()));
    }

    void refuse(Rejection rejection) {
        end(
                null,
                rejection.reason() == Reason.DEADLINE_EXPIRED
                        ? new DeadlineExceededException("No slot for " + call.link.name + " came free in time")
                        : new RejectedException(rejection),
                Verdict.REFUSED);
    }

    /** The library may have sent the request once more by itself. */
    public void countResend() {
        resends = 1;
    }

    int resends() {
        return resends;
    }

    @Nullable
    Exception stoppedBy() {
        return stoppedBy;
    }

    boolean isBodyOpen() {
        return bodyOpen;
    }

    /** Runs blocking work so that cancelling interrupts it. That interrupt does not outlast the work. */
    public <V extends @Nullable Object> V interruptibly(Callable<V> work) throws Exception {
        synchronized (call) {
            if (stopped) {
                throw new CancellationException();
            }
            runner = Thread.currentThread();
        }
        try {
            return work.call();
        } finally {
            synchronized (call) {
                runner = null;
                if (stopped) {
                    Thread.interrupted();
                }
            }
        }
    }

    void whileBackingOff(Time.Timer timer) {
        backoff = timer;
    }

    /** Under the call's monitor. Returns false, and keeps no permit, if the attempt is already over. */
    boolean setBreaker(Decision decision) {
        if (!over && decision instanceof Permit permit) {
            breaker = permit;
        }
        return !over;
    }

    /** Returns false, having given the permit back, if the attempt is already over. */
    boolean holdSlot(Permit permit) {
        synchronized (call) {
            if (!over) {
                slot = permit;
                return true;
            }
        }
        permit.release(Outcome.IGNORED);
        return false;
    }

    /** Returns false if it must not start after all. If time is up, the alarm is about to say so. */
    boolean begin() {
        if (kind == Kind.FIRST && call.link.slots == null && call.link.latencies == null) {
            // Nothing has waited since the call began, which saves a lock and a reading of the clock.
            startNanos = call.startNanos;
            begun = true;
            return true;
        }
        startNanos = call.link.caller.time.nanos();
        synchronized (call) {
            begun = !over && call.dueNanos - startNanos > 0;
            return begun;
        }
    }

    /** Under the call's monitor. Returns whether the attempt was still open. */
    boolean markOver() {
        boolean open = !over;
        over = true;
        unsettled &= !open;
        return open;
    }

    /** Under the call's monitor. {@link #abandon} follows. */
    void markAborted() {
        over = true;
    }

    /** Ends an attempt whose result nobody wants. */
    void abandon(Verdict verdict, @Nullable Exception why) {
        boolean settles;
        synchronized (call) {
            settles = unsettled;
            unsettled = false;
            over = true;
        }
        if (settles) {
            BooleanSupplier waits = queued;
            settle(begun && (waits == null || !waits.getAsBoolean()) ? verdict : Verdict.IGNORED, why, false);
        }
        releaseSlot(Outcome.IGNORED);
        stop(why);
    }

    void stop(@Nullable Exception why) {
        Runnable action;
        synchronized (call) {
            if (stopped) {
                return;
            }
            stopped = true;
            stoppedBy = why;
            action = canceller;
            if (runner != null) {
                runner.interrupt();
            }
        }
        Time.Timer timer = backoff;
        if (timer != null) {
            timer.cancel();
        }
        if (action != null) {
            call.link.caller.guarded(action);
        }
    }

    /** Tells the throttle, the breaker, the limit and the listeners, once. */
    void settle(Verdict verdict, @Nullable Throwable failure, boolean delivered) {
        Link link = call.link;
        boolean timed = begun
                && (verdict.result() != Result.ANSWERED || link.latencies != null || !link.caller.listeners.isEmpty());
        long nanos = timed ? link.caller.time.nanos() - startNanos : 0;
        Result result = isCallersDoing(verdict.result(), nanos) ? Result.IGNORED : verdict.result();
        Outcome outcome = switch (result) {
            case ANSWERED -> Outcome.SUCCESS;
            case FAILED -> Outcome.FAILED;
            case TIMED_OUT -> Outcome.TIMED_OUT;
            case SHED ->
                // One server's shedding must not slow the calls to the others.
                pick == null && link.throttle.onShed(context.priority()) && !verdict.deliberate()
                        ? Outcome.FAILED
                        : Outcome.IGNORED;
            case REFUSED, IGNORED -> Outcome.IGNORED;
        };
        if (result == Result.ANSWERED || result == Result.FAILED) {
            link.throttle.onAccepted(context.priority());
        }
        link.caller.guarded(() -> Breaker.release(breaker, outcome, failure));
        Replicas.Pick server = pick;
        if (server != null) {
            boolean particular = verdict.result() == Result.IGNORED && !verdict.equals(Verdict.IGNORED);
            link.caller.guarded(() -> server.end(particular ? Result.REFUSED : result, failure));
        }
        if (!delivered || !bodyOpen || outcome != Outcome.SUCCESS) {
            releaseSlot(outcome);
        }
        // An attempt that lost to its hedge took at least this long. Leaving it out would pull the quantile down.
        if (link.latencies != null
                && kind == Kind.FIRST
                && (result == Result.ANSWERED
                        || (result == Result.IGNORED && nanos >= link.latencies.quantileNanos()))) {
            link.latencies.add(nanos);
        }
        if (!link.caller.listeners.isEmpty()) {
            link.caller.tell(listener -> listener.onAttempt(link.name, kind, result, nanos));
        }
    }

    /** A short deadline also makes the destination give up, just before we do, and in whatever way it does that. */
    private boolean isCallersDoing(Result result, long nanos) {
        boolean late = nanos > (call.dueNanos - startNanos) / 2;
        return call.hurried && (result == Result.TIMED_OUT ? late || toldDeadline : result == Result.FAILED && late);
    }

    private void releaseSlot(Outcome outcome) {
        if (call.link.slots == null) {
            return;
        }
        Permit held;
        synchronized (call) {
            held = slot;
            slot = Permit.FREE;
        }
        held.release(outcome);
    }
}
