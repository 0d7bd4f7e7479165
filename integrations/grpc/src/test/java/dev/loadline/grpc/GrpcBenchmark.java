package dev.loadline.grpc;

import dev.loadline.retry.Caller;
import dev.loadline.shedding.Gate;
import dev.loadline.testkit.WrapperCost;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.MethodDescriptor;
import io.grpc.stub.ClientCalls;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

/** What both interceptors together add to a unary call on the loopback interface. */
final class GrpcBenchmark {
    private GrpcBenchmark() {}

    public static void main(String[] args) throws Exception {
        Map<String, String> bodies = Map.of("100", "x".repeat(100), "1048576", "x".repeat(1 << 20));
        TextService.Handler sized = (path, size, response) -> TextService.answer(response, bodies.get(size));
        TextService bare = new TextService(sized);
        TextService guarded =
                new TextService(sized, LoadlineGrpc.server(Gate.builder().build()));
        Channel wrapped = ClientInterceptors.intercept(
                guarded.channel,
                LoadlineGrpc.client(Caller.builder().propagateTo("127.0.0.1").build()));
        MethodDescriptor<String, String> method = TextService.method("get/a");
        for (String size : new TreeSet<>(bodies.keySet())) {
            WrapperCost.compare(
                    "gRPC, both sides",
                    size + " B",
                    () -> ClientCalls.blockingUnaryCall(
                            bare.channel, method, CallOptions.DEFAULT.withDeadlineAfter(30, TimeUnit.SECONDS), size),
                    () -> ClientCalls.blockingUnaryCall(
                            wrapped, method, CallOptions.DEFAULT.withDeadlineAfter(30, TimeUnit.SECONDS), size));
        }
        bare.stop();
        guarded.stop();
    }
}
