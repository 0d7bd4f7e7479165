package dev.loadline.grpc;

import dev.loadline.core.Outcome;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GatePermit;
import dev.loadline.shedding.Replies;
import dev.loadline.shedding.Reply;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.ForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An admitted call as its handler sees it. The permit lasts until the handler has closed the call and returned. Loadline
 * may close it first, from another thread, and the handler's later writes then go nowhere; hence the lock.
 */
final class AdmittedCall<Q, A> extends ForwardingServerCall.SimpleForwardingServerCall<Q, A> {
    static final Context.Key<@Nullable AdmittedCall<?, ?>> CURRENT = Context.key("loadline");

    private final Gate gate;
    private final GatePermit permit;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile boolean closed;
    private volatile boolean hasNativeDeadline;
    private volatile boolean overruled;
    private volatile boolean inCallback;
    private volatile @Nullable Outcome outcome;

    /** A unary handler has been called, and may have work running elsewhere. */
    private volatile boolean working;

    AdmittedCall(Gate gate, GatePermit permit, ServerCall<Q, A> call) {
        super(call);
        this.gate = gate;
        this.permit = permit;
        permit.whenOverdue(() -> overrule(gate.replies().overdue(context())));
    }

    RequestContext context() {
        return permit.context();
    }

    /** Whether the current gRPC context has been forked off this call's, which shows only if that had a deadline to lose. */
    boolean isForked() {
        return hasNativeDeadline && Context.current().getDeadline() == null;
    }

    ServerCall.Listener<Q> start(Metadata headers, ServerCallHandler<Q, A> next) {
        hasNativeDeadline = Context.current().getDeadline() != null;
        Events events = new Events();
        run(() -> events.handler =
                Contexts.interceptCall(Context.current().withValue(CURRENT, this), this, headers, next));
        return events;
    }

    /** Returns false if the call has been refused. */
    boolean identify(Supplier<@Nullable String> principal) {
        Rejection rejection = permit.needsPrincipal() ? permit.identify(principal.get()) : null;
        if (rejection != null) {
            overrule(gate.replies().to(rejection));
        }
        return rejection == null;
    }

    @Override
    public void sendHeaders(Metadata headers) {
        write(() -> super.sendHeaders(headers));
    }

    @Override
    public void sendMessage(A message) {
        write(() -> super.sendMessage(message));
    }

    @Override
    public boolean isCancelled() {
        return overruled || super.isCancelled();
    }

    @Override
    public void close(Status status, Metadata trailers) {
        if (status.getCause() != null && answers(status.getCause())) {
            return;
        }
        try {
            Statuses.amend(status, trailers, context());
            write(() -> {
                closed = true;
                super.close(status, trailers);
            });
        } finally {
            end(Outcome.ofStatus(Statuses.toHttp(status, trailers)));
        }
    }

    /** Returns false if the failure is left to gRPC. */
    private boolean answers(Throwable failure) {
        Replies.Escape escape = gate.replies().toEscaped(failure, context());
        if (escape != null) {
            overrule(escape.reply());
            end(escape.outcome());
        }
        return escape != null;
    }

    private void overrule(Reply reply) {
        write(() -> {
            if (!closed) {
                overruled = true;
                Statuses.close(delegate(), reply);
            }
        });
    }

    private void write(Runnable write) {
        lock.lock();
        try {
            if (!overruled) {
                write.run();
            }
        } finally {
            lock.unlock();
        }
    }

    private void end(Outcome how) {
        if (outcome == null) {
            outcome = how;
        }
        releaseIfEnded();
    }

    private void releaseIfEnded() {
        Outcome how = outcome;
        if (how != null && !inCallback) {
            permit.release(how);
        }
    }

    /** Nobody is left to read the answer. That does not stop a handler, so one that is working keeps its permit for a while. */
    void onGone() {
        if (!working) {
            end(context().deadline().isExpired() ? Outcome.TIMED_OUT : Outcome.IGNORED);
        } else if (outcome == null) {
            permit.abandon(() -> {});
        }
    }

    private void run(Runnable callback) {
        inCallback = true;
        try (RequestContext.Scope scope = gate.enter(permit)) {
            callback.run();
        } catch (RuntimeException | Error e) {
            if (closed) {
                throw e;
            }
            if (!answers(e)) {
                // What gRPC itself would send, with our word on retries.
                close(Status.UNKNOWN.withDescription("Application error processing RPC"), new Metadata());
                throw e;
            }
        } finally {
            inCallback = false;
            releaseIfEnded();
        }
    }

    private final class Events extends ServerCall.Listener<Q> {
        private ServerCall.Listener<Q> handler = new ServerCall.Listener<>() {};

        @Override
        public void onMessage(Q message) {
            if (!overruled) {
                run(() -> handler.onMessage(message));
            }
        }

        @Override
        public void onHalfClose() {
            if (!overruled) {
                run(handler::onHalfClose);
                // One that was still in this call when the client left is a blocking one, and has now stopped.
                working = getMethodDescriptor().getType() == MethodDescriptor.MethodType.UNARY && !isCancelled();
            }
        }

        @Override
        public void onReady() {
            run(handler::onReady);
        }

        @Override
        public void onCancel() {
            try {
                run(handler::onCancel);
            } finally {
                onGone();
            }
        }

        @Override
        public void onComplete() {
            try {
                run(overruled ? handler::onCancel : handler::onComplete);
            } finally {
                onGone();
            }
        }
    }
}
