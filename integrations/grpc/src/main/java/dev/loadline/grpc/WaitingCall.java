package dev.loadline.grpc;

import dev.loadline.core.Admission;
import dev.loadline.core.Rejection;
import dev.loadline.core.Ticket;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GatePermit;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A call that was not admitted at once, which only a unary one can survive. It waits with no thread, and with its message
 * unread. Asking for that message is what brings it back, on the server's own executor and in the call's own context.
 */
final class WaitingCall<Q, A> extends ServerCall.Listener<Q> {
    private static final Status NO_REQUEST = Status.INTERNAL.withDescription("Half-closed without a request");

    private final Gate gate;
    private final ServerCall<Q, A> call;
    private final Metadata headers;
    private final ServerCallHandler<Q, A> next;
    private final CompletableFuture<AdmittedCall<Q, A>> admitted = new CompletableFuture<>();
    private @Nullable Ticket ticket;
    private ServerCall.@Nullable Listener<Q> handler;

    WaitingCall(Gate gate, ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        this.gate = gate;
        this.call = call;
        this.headers = headers;
        this.next = next;
    }

    ServerCall.Listener<Q> await(Admission admission) {
        ticket = admission instanceof Ticket place ? place : null;
        admission.onDecision(decision -> {
            if (decision instanceof Rejection rejection) {
                Statuses.close(call, gate.replies().to(rejection));
            } else {
                admitted.complete(new AdmittedCall<>(gate, (GatePermit) decision, call));
                call.request(1);
            }
        });
        return this;
    }

    @Override
    public void onMessage(Q message) {
        if (handler == null) {
            handler = admitted.join().start(headers, next);
        }
        handler.onMessage(message);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Closing cannot fail.
    public void onHalfClose() {
        if (handler != null) {
            handler.onHalfClose();
        } else if (ticket != null && ticket.cancel()) {
            call.close(NO_REQUEST, new Metadata());
        } else {
            admitted.thenAccept(granted -> granted.close(NO_REQUEST, new Metadata()));
        }
    }

    @Override
    public void onReady() {
        if (handler != null) {
            handler.onReady();
        }
    }

    @Override
    public void onCancel() {
        end(ServerCall.Listener::onCancel);
    }

    @Override
    public void onComplete() {
        end(ServerCall.Listener::onComplete);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Releasing cannot fail.
    private void end(Consumer<ServerCall.Listener<Q>> event) {
        if (handler != null) {
            event.accept(handler);
        } else if (ticket != null && !ticket.cancel()) {
            admitted.thenAccept(AdmittedCall::onGone);
        }
    }
}
