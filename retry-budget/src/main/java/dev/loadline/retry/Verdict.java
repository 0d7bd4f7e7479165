package dev.loadline.retry;

import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Headers;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.internal.Causes;
import dev.loadline.core.internal.Durations;
import dev.loadline.retry.CallerListener.Result;
import dev.loadline.retry.internal.RetryAfter;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What one attempt's end means. Each result is classified here, once.
 *
 * @param leastWaitNanos from {@code Retry-After}
 * @param deliberate the destination is known to be alive, since it refused by a rule of its own
 */
record Verdict(Result result, Retry retry, long leastWaitNanos, boolean deliberate) {
    static final Verdict ANSWERED = new Verdict(Result.ANSWERED, Retry.USELESS);
    /** Status 421. It is an answer like any other, unless there are other servers to ask. */
    static final Verdict MISDIRECTED = new Verdict(Result.ANSWERED, Retry.SAFE);

    static final Verdict IGNORED = new Verdict(Result.IGNORED, Retry.USELESS);
    static final Verdict REFUSED = new Verdict(Result.REFUSED, Retry.FORBIDDEN);
    static final Verdict TIMED_OUT = new Verdict(Result.TIMED_OUT, Retry.USELESS);

    /** Refusals that concern one request or one route, and so must not slow the others. */
    private static final Set<String> PARTICULAR = Set.of(
            Reason.DEADLINE_EXPIRED.name(),
            Reason.ROUTE_STALLED.name(),
            Reason.CIRCUIT_OPEN.name(),
            Reason.GUARD_REFUSED.name());

    enum Retry {
        USELESS,
        /** By a deeper layer, or by our own breaker or throttle. Our own caller is told so too. */
        FORBIDDEN,
        IF_HARMLESS,
        /** The call is known not to have run. */
        SAFE
    }

    Verdict(Result result, Retry retry) {
        this(result, retry, 0, false);
    }

    /** @param direct this is the answer to the only request sent. After a redirect, a refusal does not undo what went before. */
    static Verdict ofResponse(int status, Function<String, List<String>> headers, boolean direct) {
        if (status == 421 && direct) {
            return MISDIRECTED;
        }
        if (status < 400 || (status < 500 && status != 408 && status != 429) || status == 501 || status == 505) {
            return ANSWERED;
        }
        Function<String, @Nullable String> header = name -> {
            List<String> values = headers.apply(name);
            return values.isEmpty() ? null : String.join(",", values);
        };
        boolean shed = status == 429 || status == 503;
        String rejected = shed ? header.apply(Headers.REJECTED) : null;
        Result result = status == 408 || (rejected != null && PARTICULAR.contains(rejected))
                ? Result.IGNORED
                : shed ? Result.SHED : status == 504 ? Result.TIMED_OUT : Result.FAILED;
        Retry retry = "no".equalsIgnoreCase(header.apply(Headers.RETRY))
                        || Reason.DEADLINE_EXPIRED.name().equals(rejected)
                ? Retry.FORBIDDEN
                : rejected != null && direct ? Retry.SAFE : Retry.IF_HARMLESS;
        return new Verdict(
                result,
                retry,
                RetryAfter.nanos(header.apply("Retry-After"), header.apply("Date")),
                rejected != null || status == 429);
    }

    /** For an HTTP client, which reports the network's faults as {@link IOException}s. Anything else is a fault of ours. */
    static Verdict ofTransport(Throwable failure, boolean sent) {
        if (Causes.find(failure, RejectedException.class) != null) {
            return REFUSED;
        }
        return Causes.find(failure, IOException.class) == null
                        || Thread.currentThread().isInterrupted()
                ? IGNORED
                : new Verdict(Result.FAILED, sent ? Retry.IF_HARMLESS : Retry.SAFE);
    }

    /** For plain code. */
    static Verdict ofThrown(Throwable failure) {
        if (Causes.find(failure, RejectedException.class) != null) {
            return REFUSED;
        }
        if (Causes.find(failure, DeadlineExceededException.class) != null) {
            return TIMED_OUT;
        }
        if (failure instanceof Error
                || failure instanceof InterruptedException
                || failure instanceof CancellationException
                || Thread.currentThread().isInterrupted()) {
            return IGNORED;
        }
        return new Verdict(Result.FAILED, Causes.isFailureToConnect(failure) ? Retry.SAFE : Retry.IF_HARMLESS);
    }

    /** The same end, where it is one server's among several. A refusal then says nothing about the next. */
    Verdict ofReplica(@Nullable Throwable failure, boolean hasAlternative) {
        if (result == Result.REFUSED && failure instanceof RejectedException refusal) {
            return new Verdict(
                    Result.SHED, Retry.SAFE, hasAlternative ? 0 : Durations.clampedNanos(refusal.retryAfter()), true);
        }
        return equals(MISDIRECTED)
                ? new Verdict(Result.IGNORED, Retry.SAFE)
                : new Verdict(result, retry, hasAlternative ? 0 : leastWaitNanos, deliberate);
    }

    boolean allowsRetry(Repeat repeat) {
        return repeat != Repeat.NEVER
                && (retry == Retry.SAFE || (retry == Retry.IF_HARMLESS && repeat != Repeat.IF_NOT_RUN));
    }
}
