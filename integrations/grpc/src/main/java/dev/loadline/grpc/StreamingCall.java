package dev.loadline.grpc;

import dev.loadline.core.Decision;
import dev.loadline.core.Headers;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import io.grpc.ClientInterceptors;
import io.grpc.ForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusException;
import java.util.Map;

/** A stream carries the priority and the deadline, and its opening passes the breaker. It is never repeated. */
final class StreamingCall<Q, A> extends ClientInterceptors.CheckedForwardingClientCall<Q, A> {
    private final Outbound<Q, A> outbound;

    StreamingCall(Outbound<Q, A> outbound) {
        super(outbound.newCall(outbound.request().deadline(), outbound.options().getExecutor()));
        this.outbound = outbound;
    }

    @Override
    protected void checkedStart(Listener<A> listener, Metadata headers) throws StatusException {
        Decision decision = outbound.destination().tryOpen();
        if (decision instanceof Rejection rejection) {
            throw Statuses.of(new RejectedException(rejection)).asException();
        }
        Permit permit = (Permit) decision;
        Map<String, String> ours = outbound.caller().propagatesTo(outbound.host(), outbound.port())
                ? Headers.ofPriority(outbound.request())
                : Map.of();
        delegate()
                .start(
                        new ForwardingClientCallListener.SimpleForwardingClientCallListener<>(listener) {
                            @Override
                            public void onHeaders(Metadata head) {
                                permit.release(Outcome.SUCCESS);
                                super.onHeaders(head);
                            }

                            @Override
                            public void onClose(Status status, Metadata trailers) {
                                int http = Statuses.toHttp(status, trailers);
                                // Shedding shows that the destination is alive, and the deadline was the caller's.
                                permit.release(http == 503 || http == 504 ? Outcome.IGNORED : Outcome.ofStatus(http));
                                super.onClose(status, trailers);
                            }
                        },
                        Outbound.headers(headers, ours));
    }
}
