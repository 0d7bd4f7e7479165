package dev.loadline.grpc;

import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Headers;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.RequestContext;
import dev.loadline.core.internal.Durations;
import dev.loadline.shedding.Replies;
import dev.loadline.shedding.Reply;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Translates between gRPC's statuses and trailers and those of HTTP, in which the gate and the caller think. */
final class Statuses {
    private static final String RETRY_AFTER = "Retry-After";

    /** Only the names in our code and settings get in, so it is bounded. */
    private static final Map<String, Metadata.Key<String>> KEYS = new ConcurrentHashMap<>();

    private static final Metadata.Key<String> PUSHBACK = key("grpc-retry-pushback-ms");
    private static final Metadata.Key<String> REJECTED = key(Headers.REJECTED);

    private Statuses() {}

    static Metadata.Key<String> key(String name) {
        return KEYS.computeIfAbsent(name, unused -> Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER));
    }

    /** Ends the call with a reply of ours. No headers go before it, since they would rule out a retry. */
    static void close(ServerCall<?, ?> call, Reply reply) {
        Metadata trailers = new Metadata();
        reply.headers().forEach((name, value) -> {
            if (!name.equals("Content-Type") && !name.equals("Cache-Control")) {
                trailers.put(key(name), value);
            }
        });
        String seconds = trailers.get(key(RETRY_AFTER));
        if (trailers.containsKey(key(Headers.RETRY))) {
            trailers.put(PUSHBACK, "-1");
        } else if (seconds != null && trailers.containsKey(REJECTED)) {
            // grpc-java takes a pushback as leave to retry whatever the status, so only what never ran gets one.
            trailers.put(
                    PUSHBACK,
                    Long.toString(Durations.parse(seconds + "s")
                            .map(Duration::toMillis)
                            .map(millis -> Math.min(millis, Integer.MAX_VALUE))
                            .orElse(-1L)));
        }
        Status status = reply.status() == 504 || Reason.DEADLINE_EXPIRED.name().equals(trailers.get(REJECTED))
                ? Status.DEADLINE_EXCEEDED
                : reply.status() == 429 ? Status.RESOURCE_EXHAUSTED : Status.UNAVAILABLE;
        call.close(status.withDescription(reply.body()), trailers);
    }

    /** Makes a handler's own trailers true of this service. {@code onError} relays those of a failed outbound call. */
    static void amend(Status status, Metadata trailers, RequestContext request) {
        boolean relayed = trailers.removeAll(REJECTED) != null;
        boolean forbidden = Replies.forbidsRetry(toHttp(status, trailers), request);
        if (relayed || forbidden) {
            trailers.discardAll(PUSHBACK);
        }
        if (forbidden) {
            trailers.put(PUSHBACK, "-1");
            trailers.discardAll(key(Headers.RETRY));
            trailers.put(key(Headers.RETRY), "no");
        }
    }

    /** Without a word on when to come back, UNAVAILABLE is a broken connection, and RESOURCE_EXHAUSTED an oversized message. */
    static int toHttp(Status status, Metadata trailers) {
        return switch (status.getCode()) {
            case OK -> 200;
            case UNAVAILABLE -> saysWhenToReturn(trailers) ? 503 : 502;
            case RESOURCE_EXHAUSTED -> saysWhenToReturn(trailers) ? 429 : 400;
            case DEADLINE_EXCEEDED -> trailers.containsKey(REJECTED) ? 503 : 504;
            case UNKNOWN, INTERNAL, DATA_LOSS -> 500;
            default -> 400;
        };
    }

    private static boolean saysWhenToReturn(Metadata trailers) {
        return !header(trailers, RETRY_AFTER).isEmpty();
    }

    /** A trailer's values, with a pushback read as the HTTP header that means the same. */
    static List<String> header(Metadata trailers, String name) {
        String pushback = trailers.get(PUSHBACK);
        if (pushback != null && name.equals(pushback.matches("\\d{1,10}") ? RETRY_AFTER : Headers.RETRY)) {
            return List.of(
                    name.equals(RETRY_AFTER)
                            ? BigDecimal.valueOf(Long.parseLong(pushback), 3).toPlainString()
                            : "no");
        }
        return Stream.ofNullable(trailers.get(key(name))).toList();
    }

    /** For a call that the caller ended. The cause lets a filter further out answer 503 or 504. */
    static Status of(Throwable failure) {
        Status status = failure instanceof RejectedException
                ? Status.UNAVAILABLE
                : failure instanceof DeadlineExceededException
                        ? Status.DEADLINE_EXCEEDED
                        : failure instanceof CancellationException ? Status.CANCELLED : null;
        return status == null
                ? Status.fromThrowable(failure)
                : status.withDescription(failure.getMessage()).withCause(failure);
    }
}
