package dev.loadline.netty;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Outcome;
import dev.loadline.shedding.Gate;
import dev.loadline.testkit.ServerFixture;
import dev.loadline.testkit.Wire;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.websocketx.WebSocketServerProtocolHandler;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(Leaks.class)
class Http1Test extends ServerFixture {
    private Function<Gate, List<ChannelHandler>> handlers =
            gate -> List.of(new LoadlineHandler(gate), new HttpObjectAggregator(64 << 20), new AppHandler(app));
    private NettyServer server;

    @Override
    protected Server startServer(Map<String, String> settings) {
        server = NettyServer.start(
                settings,
                time,
                (pipeline, gate) -> pipeline.addLast(new HttpServerCodec())
                        .addLast(handlers.apply(gate).toArray(ChannelHandler[]::new)));
        return server;
    }

    private void serveWith(BiConsumer<ChannelHandlerContext, FullHttpRequest> handler) {
        handlers = gate -> List.of(
                new LoadlineHandler(gate),
                new HttpObjectAggregator(1024),
                new SimpleChannelInboundHandler<FullHttpRequest>() {
                    @Override
                    protected void channelRead0(ChannelHandlerContext ctx, FullHttpRequest request) {
                        handler.accept(ctx, request);
                    }
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void pipelinedRepliesKeepTheirOrder(boolean aggregatedFirst) throws Exception {
        if (aggregatedFirst) {
            handlers = gate -> List.of(new HttpObjectAggregator(1024), new LoadlineHandler(gate), new AppHandler(app));
        }
        start("trust.callers=127.0.0.0/8, ::1");
        Wire wire = connect()
                .send(Wire.request("GET /hold") + Wire.request("POST /shed", "Loadline-Timeout: 0", "Content-Length: 2")
                        + "no" + Wire.request("GET /fast"));
        await(() -> app.started().contains("/hold"));
        app.finish("/hold");
        assertThat(List.of(
                        wire.read().status(), wire.read().status(), wire.read().status()))
                .containsExactly(200, 503, 200);
        assertThat(app.started()).containsExactly("/hold", "/fast");
    }

    @Test
    void aFailureReportedFromAnotherThreadIsAnsweredAndTheConnectionGoesOn() throws Exception {
        serveWith((ctx, request) -> {
            Exchange exchange = Exchange.of(ctx.channel());
            if (request.uri().equals("/late")) {
                new Thread(() -> exchange.fail(new DeadlineExceededException("on purpose"))).start();
            } else {
                var relayed = AppHandler.response(ctx, 503, "relayed");
                relayed.headers().set("Loadline-Rejected", "QUEUE_FULL");
                ctx.writeAndFlush(relayed);
            }
        });
        start();
        Wire wire = send("GET /late");
        assertThat(wire.read().status()).isEqualTo(504);
        Wire.Response next = wire.send(Wire.request("GET /next")).read();
        assertThat(next.body()).isEqualTo("relayed");
        assertThat(next.header("Loadline-Rejected")).isNull();
    }

    @Test
    void continueIsSentOnlyAfterAdmission() throws Exception {
        start("limit.fixed=1", "queue.size=1");
        run("/hold");
        Wire waiter = enqueue("POST /a", "Expect: 100-continue", "Content-Length: 2");
        Wire refused = send("POST /b", "Expect: 100-continue", "Content-Length: 2");
        Wire.Response refusal = refused.read();
        assertThat(refusal.status()).isEqualTo(503);
        assertThat(refusal.header("Connection")).isEqualTo("close");
        assertThat(refused.send("no" + Wire.request("GET /smuggled")).rest()).isEmpty();
        app.finish("/hold");
        assertThat(waiter.read().status()).isEqualTo(100);
        assertThat(waiter.send("ok").read().body()).endsWith("ok");
        assertThat(app.started()).containsExactly("/hold", "/a");
    }

    @Test
    void aWaiterWhoLeavesFreesItsPlaceAtOnce() throws Exception {
        start("limit.fixed=1");
        run("/hold");
        enqueue("GET /a").close();
        await(() -> load().waiting() == 0);
        enqueue("POST /b", "Transfer-Encoding: chunked")
                .send("1\r\na\r\n1\r\nb\r\n1\r\nc\r\n")
                .abort();
        await(() -> load().waiting() == 0);
        app.finish("/hold");
        assertThat(call("GET /c").status()).isEqualTo(200);
        assertThat(app.started()).containsExactly("/hold", "/c");
    }

    @Test
    void aLargeUploadSurvivesWaiting() throws Exception {
        start("limit.fixed=1");
        run("/hold");
        String body = "0123456789".repeat(2_000_000);
        Wire wire = enqueue("POST /a", "Content-Length: " + body.length());
        var upload = new FutureTask<>(() -> wire.send(body));
        new Thread(upload).start();
        await(() -> server.connections().stream()
                .anyMatch(channel -> !channel.config().isAutoRead()));
        app.finish("/hold");
        assertThat(upload.get().read().body().endsWith(body)).isTrue();
    }

    @Test
    void aRefusedUploadIsDrainedSoThatTheRefusalArrives() throws Exception {
        start("limit.fixed=1", "queue.size=0");
        run("/hold");
        Wire wire = send("POST /a", "Content-Length: 300000").send("x".repeat(300_000));
        assertThat(wire.read().status()).isEqualTo(503);
        assertThat(wire.send(Wire.request("GET /healthz")).read().status()).isEqualTo(200);
    }

    @Test
    void anAbandonedUploadReturnsItsPermit() throws Exception {
        start();
        Wire wire = send("POST /a", "Content-Length: 10").send("half");
        await(() -> load().inFlight() == 1);
        wire.close();
        await(() -> load().inFlight() == 0);
    }

    @Test
    void theHandlerLearnsOfADisconnectAndCanAbort() throws Exception {
        serveWith((ctx, request) -> {
            Exchange exchange = Exchange.of(ctx.channel());
            exchange.onDisconnect(exchange::abort);
        });
        start();
        Wire wire = send("GET /a");
        await(() -> load().inFlight() == 1);
        wire.close();
        await(() -> load().inFlight() == 0);
    }

    @Test
    void workThatNeverAnswersLosesItsPermitAfterTheGrace() throws Exception {
        CountDownLatch left = new CountDownLatch(1);
        AtomicReference<ChannelPipeline> pipeline = new AtomicReference<>();
        serveWith((ctx, request) -> {
            pipeline.set(ctx.pipeline());
            Exchange.of(ctx.channel()).onDisconnect(left::countDown);
        });
        start();
        Wire wire = send("GET /a");
        await(() -> pipeline.get() != null);
        wire.close();
        left.await();
        time.advance(ofMillis(4999));
        assertThat(load().inFlight()).isEqualTo(1);
        time.advance(ofMillis(1));
        assertThat(load().inFlight()).isZero();
        await(() -> pipeline.get().first() == null);
    }

    @Test
    void aLateResponseOnAClosedChannelReturnsThePermit() throws Exception {
        start();
        run("/hold").close();
        await(() -> server.connections().isEmpty());
        assertThat(call("GET /a").status()).isEqualTo(200);
        assertThat(load().inFlight()).isEqualTo(1);
        app.finish("/hold");
        await(() -> load().inFlight() == 0);
    }

    @Test
    void aHandlerThatClosesInsteadOfAnsweringReturnsThePermit() throws Exception {
        serveWith((ctx, request) -> ctx.close());
        start();
        assertThat(send("GET /a").rest()).isEmpty();
        assertThat(server.gate().snapshot().completed().totalOf(Outcome.FAILED)).isEqualTo(1);
    }

    @Test
    void anAggregatorsOwnRefusalEndsTheExchange() throws Exception {
        serveWith((ctx, request) -> ctx.writeAndFlush(AppHandler.response(ctx, 200, "")));
        start("limit.fixed=1", "queue.size=0");
        assertThat(send("POST /a", "Expect: 100-continue", "Content-Length: 5000")
                        .read()
                        .status())
                .isEqualTo(413);
        assertThat(call("GET /b").status()).isEqualTo(200);
    }

    @Test
    void webSocketsCountAsStreamsUntilTheyClose() throws Exception {
        handlers = gate -> List.of(
                new LoadlineHandler(gate),
                new HttpObjectAggregator(1024),
                new WebSocketServerProtocolHandler("/socket"),
                new AppHandler(app));
        start("limit.fixed=1", "queue.size=0", "streams.max-open=1");
        String[] upgrade = {
            "Connection: Upgrade",
            "Upgrade: websocket",
            "Sec-WebSocket-Version: 13",
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA=="
        };
        Wire socket = send("GET /socket", upgrade);
        assertThat(socket.read().status()).isEqualTo(101);
        assertThat(call("GET /a").status()).isEqualTo(200);
        assertThat(call("GET /socket", upgrade).status()).isEqualTo(503);
        assertThat(load().streams()).isEqualTo(1);
        // A masked close frame. The server answers it only if frames still get through.
        assertThat(socket.send("\u0088\u0080\0\0\0\0").rest()).isNotEmpty();
    }

    @Test
    void quotasByPrincipalAreChargedWhenTheHandlerIdentifies() throws Exception {
        serveWith((ctx, request) -> {
            if (Exchange.of(ctx.channel()).identify(request.uri())) {
                ctx.writeAndFlush(AppHandler.response(ctx, 200, ""));
            }
        });
        start("quota.key=principal", "quota.per-key=1/1m");
        Wire wire = connect().send(Wire.request("GET /ann") + Wire.request("GET /ann") + Wire.request("GET /bob"));
        assertThat(List.of(
                        wire.read().status(), wire.read().status(), wire.read().status()))
                .containsExactly(200, 429, 200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/%", "/%zz", "/a%2", "?", "#", "x", "://", "/healthz/%2e%2e/%"})
    void aBrokenTargetIsGatedLikeAnyOther(String target) throws Exception {
        start("limit.fixed=1", "queue.size=0", "routes.probe.path=/healthz/**", "routes.probe.exempt=true");
        assertThat(call("GET " + target).status()).isEqualTo(200);
        run("/hold");
        assertThat(call("GET " + target).status()).isEqualTo(503);
    }
}
