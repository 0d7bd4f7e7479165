package dev.loadline.shedding;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Headers;
import dev.loadline.core.Outcome;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.internal.Causes;
import dev.loadline.core.internal.Durations;
import dev.loadline.core.internal.Faults;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The one place where reasons become statuses, headers and RFC 9457 bodies. No text of the request gets into them. */
public final class Replies {
    private static final String IANA_TYPES = "https://iana.org/assignments/http-problem-types#";
    private static final Reply OVERDUE = new Reply(
            504,
            standardHeaders(),
            problem(
                    "about:blank",
                    "Gateway Timeout",
                    504,
                    Reason.DEADLINE_EXPIRED,
                    "The deadline passed while the request was being handled."));

    private final int overloadStatus;
    private final RejectionWriter writer;
    private final RetryAfter retryAfter;
    private final Faults faults = new Faults(Gate.class, "The rejection writer");

    Replies(int overloadStatus, RejectionWriter writer, RetryAfter retryAfter) {
        this.overloadStatus = overloadStatus;
        this.writer = writer;
        this.retryAfter = retryAfter;
    }

    /** For a request that was refused before its handler began. */
    public Reply to(Rejection rejection) {
        Map<String, String> headers = standardHeaders();
        headers.put(Headers.REJECTED, rejection.reason().name());
        return written(rejection, headers);
    }

    /** For a request whose deadline passed after its handler began. */
    public Reply overdue(RequestContext request) {
        return marked(OVERDUE, request);
    }

    /** For a response that proved to be one stream too many. The handler has run, so this does not claim otherwise. */
    public Reply tooManyStreams(RequestContext request) {
        return afterStart(Reason.TOO_MANY_STREAMS, Duration.ZERO, request);
    }

    /** What to send for an exception that left a handler, and how its work counts. Our own refusals are no evidence. */
    public record Escape(Reply reply, Outcome outcome) {}

    /** Null unless a refusal or a passed deadline is behind the failure. The handler has run, so this does not claim otherwise. */
    public @Nullable Escape toEscaped(Throwable failure, RequestContext request) {
        RejectedException refusal = Causes.find(failure, RejectedException.class);
        if (refusal != null && refusal.reason() != Reason.DEADLINE_EXPIRED) {
            return new Escape(
                    marked(afterStart(refusal.reason(), refusal.retryAfter(), request), request), Outcome.IGNORED);
        }
        boolean late = refusal != null || Causes.find(failure, DeadlineExceededException.class) != null;
        return late ? new Escape(overdue(request), Outcome.TIMED_OUT) : null;
    }

    /** Whether a response with this status must carry {@code Loadline-Retry: no}. */
    public static boolean forbidsRetry(int status, RequestContext request) {
        return status >= 400 && request.retryMark().isSet();
    }

    private static Reply marked(Reply reply, RequestContext request) {
        return forbidsRetry(reply.status(), request) ? reply.withHeader(Headers.RETRY, "no") : reply;
    }

    private Reply afterStart(Reason reason, Duration least, RequestContext request) {
        return written(
                new Rejection(reason, Collections.max(List.of(least, retryAfter.choose(request.priority())))),
                standardHeaders());
    }

    private Reply written(Rejection rejection, Map<String, String> headers) {
        Reply standard = standard(rejection, headers);
        try {
            return requireNonNull(writer.write(rejection, standard), "the rejection writer's reply");
        } catch (RuntimeException | Error e) {
            faults.report(e);
            return standard;
        }
    }

    private Reply standard(Rejection rejection, Map<String, String> headers) {
        // Rounded up, and never zero: OkHttp repeats a request at once on zero, even a POST.
        long seconds = Math.max(1, (Durations.clampedNanos(rejection.retryAfter()) + 999_999_999) / 1_000_000_000);
        headers.put("Retry-After", Long.toString(seconds));
        Rejection.SpentQuota quota = rejection.quota();
        if (quota != null) {
            Duration period = quota.rate().period();
            String name = '"' + quota.name().replaceAll("[^\\w.-]", "_") + '"';
            headers.put(
                    "RateLimit-Policy",
                    name + ";q=" + quota.rate().amount()
                            + (period.toNanosPart() == 0 ? ";w=" + period.toSeconds() : ""));
            headers.put("RateLimit", name + ";r=0;t=" + seconds);
        }
        Reason reason = rejection.reason();
        if (reason == Reason.QUOTA_EXCEEDED) {
            return new Reply(
                    429,
                    headers,
                    problem(IANA_TYPES + "quota-exceeded", "Quota exceeded", 429, reason, detail(reason)));
        }
        return new Reply(
                overloadStatus,
                headers,
                problem(
                        IANA_TYPES + "temporary-reduced-capacity",
                        "Temporarily over capacity",
                        overloadStatus,
                        reason,
                        detail(reason)));
    }

    private static String detail(Reason reason) {
        return switch (reason) {
            case QUOTA_EXCEEDED -> "Too many requests have been sent.";
            case ROUTE_STALLED -> "Requests like this one are not being answered.";
            case QUEUE_FULL, EVICTED, QUEUE_TIMEOUT, SERVER_BUSY -> "The service has more work than it can do.";
            case DEADLINE_EXPIRED -> "The request could not be handled before its deadline.";
            case TOO_MANY_STREAMS -> "Too many streams are open.";
            case NO_SERVER -> "A service that this one needs has no known server.";
            case THROTTLED -> "A service that this one needs has more work than it can do.";
            case GUARD_REFUSED, CIRCUIT_OPEN -> "The service is not taking this request now.";
            case SHUTTING_DOWN -> "The service is shutting down.";
        };
    }

    private static Map<String, String> standardHeaders() {
        Map<String, String> headers = new LinkedHashMap<>();
        headers.put("Content-Type", "application/problem+json");
        headers.put("Cache-Control", "no-store");
        return headers;
    }

    private static String problem(String type, String title, int status, Reason reason, String detail) {
        return "{\"type\":\"" + type + "\",\"title\":\"" + title + "\",\"status\":" + status + ",\"detail\":\"" + detail
                + "\",\"reason\":\"" + reason + "\"}";
    }

    /** Whether a response with this status and content type is a stream. */
    public static boolean isStream(int status, @Nullable String contentType) {
        String events = "text/event-stream";
        return status == 101
                || (contentType != null
                        && contentType.stripLeading().regionMatches(true, 0, events, 0, events.length()));
    }
}
