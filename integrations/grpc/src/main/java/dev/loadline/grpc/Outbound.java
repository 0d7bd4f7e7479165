package dev.loadline.grpc;

import static java.util.Objects.requireNonNullElse;

import dev.loadline.core.Deadline;
import dev.loadline.core.Headers;
import dev.loadline.core.RequestContext;
import dev.loadline.retry.Caller;
import dev.loadline.retry.Destination;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An outbound call's destination, and the contexts that it was made in. */
record Outbound<Q, A>(
        Caller caller,
        MethodDescriptor<Q, A> method,
        CallOptions options,
        Channel channel,
        String host,
        int port,
        RequestContext request,
        Context grpcContext) {

    private static final Pattern PORT = Pattern.compile("\\d{1,5}");

    static <Q, A> Outbound<Q, A> of(
            Caller caller, MethodDescriptor<Q, A> method, CallOptions options, Channel channel) {
        String authority = channel.authority();
        int colon = authority.lastIndexOf(':');
        boolean hasPort =
                colon > 0 && PORT.matcher(authority.substring(colon + 1)).matches();
        RequestContext request = LoadlineGrpc.context();
        return new Outbound<>(
                caller,
                method,
                options,
                channel,
                hasPort ? authority.substring(0, colon) : authority,
                hasPort ? Integer.parseInt(authority.substring(colon + 1)) : 443,
                request.withDeadline(within(
                        within(request.deadline(), options.getDeadline()),
                        Context.current().getDeadline())),
                Context.current());
    }

    private static Deadline within(Deadline ours, io.grpc.@Nullable Deadline theirs) {
        return theirs == null
                ? ours
                : ours.earliest(Deadline.after(Duration.ofNanos(theirs.timeRemaining(TimeUnit.NANOSECONDS))));
    }

    Destination destination() {
        return caller.toHost(host, port).in(request);
    }

    /** Whatever thread this is on, cancelling the gRPC context cancels the call. */
    ClientCall<Q, A> newCall(Deadline deadline, @Nullable Executor executor) {
        CallOptions own = options.withExecutor(executor);
        Context outer = grpcContext.attach();
        try {
            return channel.newCall(
                    method,
                    deadline.isFinite() ? own.withDeadlineAfter(deadline.remainingNanos(), TimeUnit.NANOSECONDS) : own);
        } finally {
            grpcContext.detach(outer);
        }
    }

    /** The caller's headers with ours. The native deadline says how much time is left. */
    static Metadata headers(Metadata given, Map<String, String> ours) {
        Metadata headers = new Metadata();
        headers.merge(given);
        headers.discardAll(Statuses.key(Headers.REPEATABLE));
        ours.forEach((name, value) -> {
            headers.discardAll(Statuses.key(name));
            if (!name.equals(Headers.TIMEOUT)) {
                headers.put(Statuses.key(name), value);
            }
        });
        return headers;
    }

    /** A blocking stub waits for its result to arrive on its own executor. */
    void deliver(Runnable events) {
        requireNonNullElse(options.getExecutor(), (Executor) Runnable::run).execute(grpcContext.wrap(events));
    }
}
