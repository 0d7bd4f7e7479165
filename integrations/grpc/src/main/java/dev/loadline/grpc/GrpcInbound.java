package dev.loadline.grpc;

import dev.loadline.core.Headers;
import dev.loadline.shedding.Handler;
import dev.loadline.shedding.InboundRequest;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An RPC, as the gate reads it. */
record GrpcInbound(ServerCall<?, ?> call, Metadata headers, io.grpc.@Nullable Deadline deadline)
        implements InboundRequest {
    @Override
    public String method() {
        return "POST";
    }

    @Override
    public String path() {
        return "/" + call.getMethodDescriptor().getFullMethodName();
    }

    /** The native deadline arrives as {@link #timeout()}, and needs nobody's trust. */
    @Override
    public @Nullable String header(String name) {
        Iterable<String> values = name.equals(Headers.GRPC_TIMEOUT) ? null : headers.getAll(Statuses.key(name));
        return values == null ? null : String.join(",", values);
    }

    @Override
    public @Nullable Duration timeout() {
        return deadline == null ? null : Duration.ofNanos(deadline.timeRemaining(TimeUnit.NANOSECONDS));
    }

    @Override
    public Handler handler() {
        MethodDescriptor<?, ?> method = call.getMethodDescriptor();
        String name = method.getFullMethodName();
        if (method.getType() != MethodDescriptor.MethodType.UNARY) {
            return new Handler(name, Handler.Kind.STREAM);
        }
        return new Handler(
                name, name.equals("grpc.health.v1.Health/Check") ? Handler.Kind.PROBE : Handler.Kind.ORDINARY);
    }

    @Override
    public @Nullable String peerAddress() {
        return InboundRequest.addressOf(call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR));
    }
}
