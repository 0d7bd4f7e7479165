package dev.loadline.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.loadline.core.Headers;
import dev.loadline.core.RequestContext;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateSnapshot;
import dev.loadline.testkit.AdmissionContract;
import dev.loadline.testkit.App;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** The contract speaks HTTP/1.1, so a gateway turns each of its requests into an RPC, and the result back. */
class GrpcServerTest extends AdmissionContract {
    private static final Context.Key<String> USER = Context.key("user");

    private final Queue<String> pushbacks = new ConcurrentLinkedQueue<>();
    private TextService service;
    private Gate gate;

    @Override
    protected Server startServer(Map<String, String> settings) throws IOException {
        gate = Gate.builder().settings(settings).time(time, new Random(1)).build();
        service = new TextService(
                (path, request, response) -> {
                    if (path.equals("/relay")) {
                        Metadata trailers = new Metadata();
                        trailers.put(Statuses.key(Headers.REJECTED), "QUEUE_FULL");
                        trailers.put(Statuses.key("grpc-retry-pushback-ms"), "5");
                        response.onError(Status.UNAVAILABLE.asException(trailers));
                        return;
                    }
                    if (path.equals("/fork")) {
                        Context.current()
                                .fork()
                                .run(() -> TextService.answer(
                                        response,
                                        LoadlineGrpc.context().deadline().toString()));
                        return;
                    }
                    App.Answer answer = app.handle(path, RequestContext.current(), request);
                    if (path.endsWith("/blocking")) {
                        await(() -> Context.current().isCancelled());
                        return;
                    }
                    if (answer.events()) {
                        response.onNext("");
                    }
                    var unused = answer.body().thenAccept(text -> TextService.answer(response, text));
                },
                LoadlineGrpc.principalQuota(USER::get),
                new ServerInterceptor() {
                    @Override
                    public <Q, A> ServerCall.Listener<Q> interceptCall(
                            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
                        return Contexts.interceptCall(
                                Context.current().withValue(USER, headers.get(Statuses.key("user"))),
                                call,
                                headers,
                                next);
                    }
                },
                LoadlineGrpc.server(gate));
        HttpServer gateway = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        ExecutorService threads = Executors.newCachedThreadPool();
        gateway.setExecutor(threads);
        gateway.createContext("/", this::translate);
        gateway.start();
        return new Server() {
            @Override
            public int port() {
                return gateway.getAddress().getPort();
            }

            @Override
            public Load load() {
                GateSnapshot state = gate.snapshot();
                return new Load(
                        state.inFlight(),
                        state.waiting(),
                        state.openStreams(),
                        state.rejected().total());
            }

            @Override
            public void stop() throws InterruptedException {
                service.stop();
                gateway.stop(0);
                threads.shutdownNow();
            }
        };
    }

    private void translate(HttpExchange http) throws IOException {
        Metadata headers = new Metadata();
        http.getRequestHeaders().forEach((name, values) -> {
            if (name.matches("(?i)loadline-.*|tenant|user|x-forwarded-for")) {
                values.forEach(value -> headers.put(Statuses.key(name), value));
            }
        });
        Channel channel =
                ClientInterceptors.intercept(service.channel, MetadataUtils.newAttachHeadersInterceptor(headers));
        MethodDescriptor<String, String> method =
                TextService.method(http.getRequestURI().getPath().substring(1));
        String request = new String(http.getRequestBody().readAllBytes(), UTF_8);
        try (http) {
            try {
                String first = method.getType() == MethodDescriptor.MethodType.UNARY
                        ? ClientCalls.blockingUnaryCall(channel, method, CallOptions.DEFAULT, request)
                        : ClientCalls.blockingServerStreamingCall(channel, method, CallOptions.DEFAULT, request)
                                .next();
                reply(http, 200, first);
            } catch (StatusRuntimeException e) {
                Metadata trailers = e.getTrailers();
                trailers.keys().forEach(name -> http.getResponseHeaders().set(name, trailers.get(Statuses.key(name))));
                pushbacks.add(e.getStatus().getCode() + " " + trailers.get(Statuses.key("grpc-retry-pushback-ms")));
                // An RPC has neither of these.
                http.getResponseHeaders().set("Content-Type", "application/problem+json");
                http.getResponseHeaders().set("Cache-Control", "no-store");
                reply(
                        http,
                        Statuses.toHttp(e.getStatus(), trailers),
                        String.valueOf(e.getStatus().getDescription()));
            }
        }
    }

    private static void reply(HttpExchange http, int status, String text) throws IOException {
        http.sendResponseHeaders(status, 0);
        http.getResponseBody().write(text.getBytes(UTF_8));
    }

    private Future<String> rpc(String method, CallOptions options) {
        return ClientCalls.futureUnaryCall(service.channel.newCall(TextService.method(method), options), "");
    }

    @Test
    void theNativeDeadlineHoldsWithoutTrust() throws Exception {
        start();
        String report = rpc("a/b", CallOptions.DEFAULT.withDeadlineAfter(60, TimeUnit.SECONDS))
                .get();
        assertThat(report).matches("normal [45]\\d{4}ms null");
        assertThat(gate.snapshot().ignoredHeaders()).isZero();
        assertThat(rpc("fork", CallOptions.DEFAULT.withDeadlineAfter(60, TimeUnit.SECONDS))
                        .get())
                .isEqualTo("no deadline");
    }

    @Test
    void onlyWhatNeverRanGetsAPushback() throws Exception {
        start("quota.total=3/30s");
        for (String path : List.of("/refused", "/refused/retried", "/relay")) {
            assertThat(call("GET " + path).header(Headers.REJECTED)).isNull();
        }
        call("GET /a");
        assertThat(pushbacks)
                .containsExactly("UNAVAILABLE null", "UNAVAILABLE -1", "UNAVAILABLE null", "RESOURCE_EXHAUSTED 10000");
    }

    @Test
    void aCancelledWaiterLeavesAtOnceButWorkKeepsItsPermitForAGrace() throws Exception {
        start("limit.fixed=1");
        Future<String> running = rpc("hold", CallOptions.DEFAULT);
        await(() -> app.started().contains("/hold"));
        Future<String> waiter = rpc("waiter", CallOptions.DEFAULT);
        await(() -> load().waiting() == 1);

        waiter.cancel(true);
        await(() -> load().waiting() == 0);
        int timers = time.pendingTasks();
        running.cancel(true);
        await(() -> time.pendingTasks() > timers);
        assertThat(load().inFlight()).isEqualTo(1);
        time.advance(Duration.ofSeconds(5));
        assertThat(load().inFlight()).isZero();
        assertThat(app.started()).containsExactly("/hold");
    }

    @Test
    void aBlockingHandlerThatGivesUpReturnsItsPermitAtOnce() throws Exception {
        start();
        Future<String> running = rpc("a/blocking", CallOptions.DEFAULT);
        await(() -> app.started().contains("/a/blocking"));
        running.cancel(true);
        await(() -> load().inFlight() == 0);
    }

    @Test
    void streamsAndHealthChecksNeedNoSlot() throws Exception {
        start("limit.fixed=1", "queue.size=0");
        run("/hold");
        assertThat(call("GET /events/1").status()).isEqualTo(200);
        assertThat(call("GET /grpc.health.v1.Health/Check").status()).isEqualTo(200);
        assertThat(load()).isEqualTo(new Load(1, 0, 1, 0));
    }

    @Test
    void quotasByPrincipalAreChargedAfterAuthentication() throws Exception {
        start("quota.key=principal", "quota.per-key=1/1h");
        assertThat(call("GET /a", "User: ann").body()).isEqualTo("normal none ann");
        assertThat(call("GET /a", "User: ann").header(Headers.REJECTED)).isEqualTo("QUOTA_EXCEEDED");
        assertThat(call("GET /a", "User: bob").status()).isEqualTo(200);
    }
}
