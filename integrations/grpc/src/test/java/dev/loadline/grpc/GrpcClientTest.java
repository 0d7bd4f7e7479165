package dev.loadline.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.loadline.core.Deadline;
import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.retry.Caller;
import dev.loadline.retry.CallerListener;
import dev.loadline.shedding.Gate;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.Context;
import io.grpc.ForwardingClientCall;
import io.grpc.ForwardingClientCallListener;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GrpcClientTest {
    private static final Map<String, String> TRUSTING = Map.of("trust.callers", "127.0.0.0/8");

    private final Gate gate = Gate.builder().settings(TRUSTING).build();
    private final Caller caller = Caller.builder().propagateTo("127.0.0.1").build();
    private final Queue<RequestContext> seen = new ConcurrentLinkedQueue<>();
    private final Semaphore cancellations = new Semaphore(0);
    private TextService service;
    private Channel channel;

    /** The request names the failure, and any pushback. "OK" succeeds, and "HANG" does from the second attempt on. */
    @BeforeEach
    void start() throws IOException {
        service = new TextService(
                (path, request, response) -> {
                    seen.add(RequestContext.current());
                    String[] words = request.split(" ", -1);
                    if (request.equals("HANG") && RequestContext.current().attempt() == 1) {
                        Context.current().addListener(context -> cancellations.release(), Runnable::run);
                    } else if (request.equals("OK") || request.equals("HANG")) {
                        TextService.answer(response, "done");
                    } else {
                        Metadata trailers = new Metadata();
                        Stream.of(words)
                                .skip(1)
                                .forEach(millis -> trailers.put(Statuses.key("grpc-retry-pushback-ms"), millis));
                        response.onError(
                                Status.Code.valueOf(words[0]).toStatus().asException(trailers));
                    }
                },
                LoadlineGrpc.server(gate));
        channel = ClientInterceptors.intercept(service.channel, LoadlineGrpc.client(caller));
    }

    @AfterEach
    void stop() throws InterruptedException {
        service.stop();
    }

    private String call(String method, String request) {
        return method.startsWith("events")
                ? ClientCalls.blockingServerStreamingCall(
                                channel, TextService.method(method), CallOptions.DEFAULT, request)
                        .next()
                : ClientCalls.blockingUnaryCall(channel, TextService.method(method), CallOptions.DEFAULT, request);
    }

    private Status failure(String method, String request) {
        return Status.fromThrowable(catchThrowable(() -> call(method, request)));
    }

    private static RequestContext.Scope within(Duration timeout) {
        return RequestContext.of(Priority.CRITICAL)
                .withDeadline(Deadline.after(timeout))
                .enter();
    }

    @ParameterizedTest
    @ValueSource(strings = {"get/a", "events/a"})
    void thePriorityAndTheDeadlineReachTheServer(String method) {
        try (RequestContext.Scope scope = within(Duration.ofMinutes(2))) {
            assertThat(call(method, "OK")).isEqualTo("done");
        }
        assertThat(seen.element().priority()).isEqualTo(Priority.CRITICAL);
        assertThat(seen.element().deadline().remaining()).isBetween(Duration.ofMinutes(1), Duration.ofSeconds(121));
    }

    @ParameterizedTest
    @CsvSource({
        "get/a, UNAVAILABLE, 3", "get/a, INTERNAL, 3", "get/a, RESOURCE_EXHAUSTED 1, 3", "get/a, RESOURCE_EXHAUSTED, 1",
                "get/a, NOT_FOUND, 1",
        "get/a, UNAVAILABLE -1, 1", "get/a, UNAVAILABLE soon, 1", "get/a, UNAVAILABLE 60000, 1",
                "pay/a, UNAVAILABLE 1, 1", "events/a, UNAVAILABLE, 1"
    })
    void onlyWhatIsHarmlessAndWelcomeIsRetried(String method, String request, int attempts) {
        assertThat(failure(method, request).getCode().name()).isEqualTo(request.split(" ", -1)[0]);
        assertThat(seen).hasSize(attempts);
    }

    @Test
    void aCallThatWasRefusedIsRetriedAfterThePushback() {
        gate.update(settings -> settings.guard(request ->
                request.attempt() == 1 ? new Rejection(Reason.QUEUE_FULL, Duration.ofSeconds(1)) : Permit.FREE));
        long startNanos = System.nanoTime();
        assertThat(call("pay/a", "OK")).isEqualTo("done");
        assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThan(Duration.ofSeconds(1));
        assertThat(seen).map(RequestContext::attempt).containsExactly(2);
    }

    @Test
    void aCallThatNeverConnectedIsRetried() throws IOException {
        try (Socket deaf = new Socket()) {
            deaf.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            ManagedChannel nowhere = TextService.channel(deaf.getLocalPort());
            channel = ClientInterceptors.intercept(nowhere, LoadlineGrpc.client(caller));
            Queue<CallerListener.Kind> kinds = new ConcurrentLinkedQueue<>();
            caller.addListener(new CallerListener() {
                @Override
                public void onAttempt(String destination, Kind kind, Result result, long nanos) {
                    kinds.add(kind);
                }
            });
            assertThat(failure("pay/a", "OK").getCode()).isEqualTo(Status.Code.UNAVAILABLE);
            assertThat(kinds).hasSize(3);
            nowhere.shutdownNow();
        }
    }

    @Test
    void aTimeoutNamesItsCauseForTheFilters() {
        try (RequestContext.Scope scope = within(Duration.ofMillis(200))) {
            Status status = failure("pay/a", "HANG");
            assertThat(status.getCode()).isEqualTo(Status.Code.DEADLINE_EXCEEDED);
            assertThat(status.getCause()).isInstanceOf(DeadlineExceededException.class);
        }
    }

    @Test
    void cancellingTheCallOrItsContextReachesTheServer() throws Exception {
        Callable<Future<String>> hang = () ->
                ClientCalls.futureUnaryCall(channel.newCall(TextService.method("pay/a"), CallOptions.DEFAULT), "HANG");
        try (Context.CancellableContext context = Context.current().withCancellation()) {
            Future<String> first = hang.call();
            Future<String> second = context.call(hang);
            Awaitility.await().until(() -> seen.size() == 2);
            first.cancel(true);
            context.cancel(null);
            assertThat(Status.fromThrowable(catchThrowable(second::get)).getCode())
                    .isEqualTo(Status.Code.CANCELLED);
            assertThat(cancellations.tryAcquire(2, 20, TimeUnit.SECONDS)).isTrue();
        }
    }

    @Test
    void aHedgeOvertakesASlowAttempt() {
        caller.update(settings -> settings.destination("default", to -> to.hedgeAt(0.9)));
        IntStream.range(0, 32).forEach(i -> call("get/a", "OK"));
        AtomicInteger open = new AtomicInteger();
        ClientInterceptor tracing = new ClientInterceptor() {
            @Override
            public <Q, A> ClientCall<Q, A> interceptCall(
                    MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
                return new ForwardingClientCall.SimpleForwardingClientCall<>(next.newCall(method, options)) {
                    @Override
                    public void start(Listener<A> listener, Metadata headers) {
                        open.incrementAndGet();
                        super.start(
                                new ForwardingClientCallListener.SimpleForwardingClientCallListener<>(listener) {
                                    @Override
                                    public void onClose(Status status, Metadata trailers) {
                                        open.decrementAndGet();
                                        super.onClose(status, trailers);
                                    }
                                },
                                headers);
                    }
                };
            }
        };
        channel = ClientInterceptors.intercept(service.channel, tracing, LoadlineGrpc.client(caller));
        assertThat(call("get/a", "HANG")).isEqualTo("done");
        Awaitility.await("the loser's end").until(() -> open.get() == 0);
    }

    @Test
    void anOpenBreakerRefusesCallsAndStreams() {
        IntStream.range(0, 20).forEach(i -> failure(i % 2 == 0 ? "pay/a" : "events/a", "INTERNAL"));
        for (String method : List.of("pay/a", "events/a")) {
            assertThat(failure(method, "OK").getCause()).isInstanceOf(RejectedException.class);
        }
        assertThat(seen).hasSize(20);
    }
}
