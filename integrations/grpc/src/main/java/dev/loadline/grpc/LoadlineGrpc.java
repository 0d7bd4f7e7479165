package dev.loadline.grpc;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Admission;
import dev.loadline.core.RequestContext;
import dev.loadline.retry.Caller;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GatePermit;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The interceptors. A method's full name is its route's name, and with a leading slash its path. */
public final class LoadlineGrpc {
    private LoadlineGrpc() {}

    /** Puts the gate in front of a server. Add it last, so that it runs first. */
    public static ServerInterceptor server(Gate gate) {
        requireNonNull(gate);
        return new ServerInterceptor() {
            @Override
            public <Q, A> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
                Admission admission = gate.admit(
                        new GrpcInbound(call, headers, Context.current().getDeadline()));
                return admission instanceof GatePermit permit
                        ? new AdmittedCall<>(gate, permit, call).start(headers, next)
                        : new WaitingCall<>(gate, call, headers, next).await(admission);
            }
        };
    }

    /**
     * The second check for {@code quota.key=principal}. It must run after the interceptor that authenticates.
     *
     * @param principal reads the caller's name from the gRPC context; null for an anonymous one
     */
    public static ServerInterceptor principalQuota(Supplier<@Nullable String> principal) {
        return new ServerInterceptor() {
            @Override
            public <Q, A> ServerCall.Listener<Q> interceptCall(
                    ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
                AdmittedCall<?, ?> admitted =
                        requireNonNull(AdmittedCall.CURRENT.get(), "principalQuota must run after LoadlineGrpc.server");
                return admitted.identify(principal) ? next.startCall(call, headers) : new ServerCall.Listener<>() {};
            }
        };
    }

    /** Makes a channel's calls through the caller. The channel's authority names the destination. */
    public static ClientInterceptor client(Caller caller) {
        requireNonNull(caller);
        return new ClientInterceptor() {
            @Override
            public <Q, A> ClientCall<Q, A> interceptCall(
                    MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
                Outbound<Q, A> outbound = Outbound.of(caller, method, options, next);
                return method.getType() == MethodDescriptor.MethodType.UNARY
                        ? new UnaryCall<>(outbound)
                        : new StreamingCall<>(outbound);
            }
        };
    }

    /** Like {@link RequestContext#current()}, but it also follows the gRPC context to other threads, and is detached where that is forked. */
    public static RequestContext context() {
        AdmittedCall<?, ?> admitted = AdmittedCall.CURRENT.get();
        RequestContext current = RequestContext.current();
        if (admitted == null) {
            return current;
        }
        RequestContext request = current.isNone() ? admitted.context() : current;
        return admitted.isForked()
                        && request.deadline().equals(admitted.context().deadline())
                ? request.detached()
                : request;
    }
}
