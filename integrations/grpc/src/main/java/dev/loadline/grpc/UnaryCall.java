package dev.loadline.grpc;

import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Headers;
import dev.loadline.retry.Attempt;
import dev.loadline.retry.Repeat;
import io.grpc.Attributes;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.Status;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Holds a unary call's message, makes the attempts, and tells the listener of the one that counts. */
final class UnaryCall<Q, A> extends ClientCall<Q, A> {
    private final Outbound<Q, A> outbound;
    private final List<Q> messages = new ArrayList<>(1);
    private final CompletableFuture<Result<A>> result = new CompletableFuture<>();
    private final CompletableFuture<Boolean> requested = new CompletableFuture<>();
    private final Context.CancellationListener onContextCancelled =
            context -> end(Contexts.statusFromCancelled(context));
    private final Queue<Runnable> events = new ConcurrentLinkedQueue<>();
    private Metadata headers = new Metadata();
    private @Nullable Boolean compressed;
    private volatile Attributes attributes = Attributes.EMPTY;

    private record Result<A>(@Nullable Metadata headers, List<A> messages, Status status, Metadata trailers) {}

    UnaryCall(Outbound<Q, A> outbound) {
        this.outbound = outbound;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Neither future ever fails.
    public void start(Listener<A> listener, Metadata headers) {
        this.headers = headers;
        outbound.grpcContext().addListener(onContextCancelled, Runnable::run);
        result.thenAccept(ended -> {
            outbound.grpcContext().removeListener(onContextCancelled);
            if (ended.messages().isEmpty()) {
                requested.complete(true);
            }
            requested.thenRun(() -> outbound.deliver(() -> tell(listener, ended)));
        });
    }

    private void tell(Listener<A> listener, Result<A> ended) {
        Status status = ended.status();
        try {
            if (ended.headers() != null) {
                listener.onHeaders(ended.headers());
            }
            ended.messages().forEach(listener::onMessage);
        } catch (RuntimeException | Error e) {
            status = Status.CANCELLED
                    .withDescription("Failed to read the response")
                    .withCause(e);
        }
        // gRPC's timer may be a moment ahead of ours.
        boolean late = status.getCode() == Status.Code.DEADLINE_EXCEEDED;
        listener.onClose(
                late
                        ? status.withCause(new DeadlineExceededException(String.valueOf(status.getDescription())))
                        : status,
                ended.trailers());
    }

    @Override
    public void request(int count) {
        if (count > 0) {
            requested.complete(true);
        }
    }

    @Override
    public void setMessageCompression(boolean enabled) {
        compressed = enabled;
    }

    @Override
    public void sendMessage(Q message) {
        messages.add(message);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Every end reaches the result.
    public void halfClose() {
        if (result.isDone()) {
            return;
        }
        Repeat repeat = Repeat.of(
                outbound.method().isIdempotent() ? "PUT" : "POST",
                headers.get(Statuses.key(Headers.REPEATABLE)),
                Repeat.FREELY);
        CompletableFuture<Result<A>> attempts =
                outbound.destination().<Result<A>>prepare(repeat, this::send).start();
        attempts.whenComplete((answer, failure) -> {
            if (failure == null) {
                result.complete(answer);
            } else {
                end(Statuses.of(failure));
            }
        });
        result.thenRun(() -> {
            attempts.cancel(false);
            runEvents();
        });
    }

    @Override
    public void cancel(@Nullable String message, @Nullable Throwable cause) {
        end(Status.CANCELLED.withDescription(message).withCause(cause));
    }

    @Override
    public Attributes getAttributes() {
        return attributes;
    }

    private void end(Status status) {
        result.complete(new Result<>(null, List.of(), status, new Metadata()));
        requested.complete(true);
    }

    /** A blocking stub stops running tasks once it has its result, but an attempt that lost must still get to its end. */
    private void lend(Executor stubs, Runnable event) {
        events.add(event);
        if (result.isDone()) {
            runEvents();
        } else {
            stubs.execute(this::runEvents);
        }
    }

    private void runEvents() {
        for (Runnable event = events.poll(); event != null; event = events.poll()) {
            event.run();
        }
    }

    private void send(Attempt<Result<A>> attempt) {
        Executor stubs = outbound.options().getExecutor();
        ClientCall<Q, A> call =
                outbound.newCall(attempt.context().deadline(), stubs == null ? null : event -> lend(stubs, event));
        call.start(
                new Answer(attempt, call), Outbound.headers(headers, attempt.onSend(outbound.host(), outbound.port())));
        try {
            if (compressed != null) {
                call.setMessageCompression(compressed);
            }
            // A second message is the server's mistake, which the stub reports.
            call.request(2);
            messages.forEach(call::sendMessage);
            call.halfClose();
        } catch (RuntimeException | Error e) {
            call.cancel(null, e);
            throw e;
        }
        attempt.onCancel(() -> call.cancel("Loadline no longer wants this attempt", null));
    }

    private final class Answer extends Listener<A> {
        private final Attempt<Result<A>> attempt;
        private final ClientCall<Q, A> call;
        private final List<A> received = new ArrayList<>(1);
        private @Nullable Metadata head;

        Answer(Attempt<Result<A>> attempt, ClientCall<Q, A> call) {
            this.attempt = attempt;
            this.call = call;
        }

        @Override
        public void onHeaders(Metadata headers) {
            head = headers;
            attributes = call.getAttributes();
        }

        @Override
        public void onMessage(A message) {
            received.add(message);
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            Throwable cause = status.getCause();
            if (cause instanceof ConnectException || cause instanceof UnknownHostException) {
                attempt.failUnsent(status.asException());
            } else if (status.getCode() == Status.Code.CANCELLED
                    && outbound.grpcContext().isCancelled()) {
                attempt.fail(new CancellationException());
            } else {
                attempt.respond(
                        new Result<>(head, received, status, trailers),
                        Statuses.toHttp(status, trailers),
                        name -> Statuses.header(trailers, name));
            }
        }
    }
}
