package dev.loadline.netty;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.testkit.ServerFixture;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Flags;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2FrameTypes;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2ResetFrame;
import io.netty.handler.codec.http2.Http2StreamChannelBootstrap;
import io.netty.handler.codec.http2.Http2StreamFrameToHttpObjectCodec;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith(Leaks.class)
@ParameterizedClass
@EnumSource
class Http2Test extends ServerFixture {
    enum Layout {
        FRAMES,
        HTTP_OBJECTS,
        AGGREGATED
    }

    @Parameter
    Layout layout;

    private Channel connection;

    @Override
    protected Server startServer(Map<String, String> settings) {
        NettyServer server = NettyServer.start(
                settings,
                time,
                (pipeline, gate) -> pipeline.addLast(
                        Http2FrameCodecBuilder.forServer()
                                .gracefulShutdownTimeoutMillis(0)
                                .build(),
                        new Http2MultiplexHandler(NettyServer.initializer(stream -> {
                            stream.addLast(new Http2StreamFrameToHttpObjectCodec(true));
                            if (layout == Layout.FRAMES) {
                                stream.addFirst(new LoadlineHandler(gate, loop -> 0));
                            } else {
                                stream.addLast(new LoadlineHandler(gate, loop -> 0));
                            }
                            if (layout == Layout.AGGREGATED) {
                                stream.addLast(new HttpObjectAggregator(1 << 20));
                            }
                            stream.addLast(new AppHandler(app));
                        }))));
        connection = new Bootstrap()
                .group(server.loops())
                .channel(NioSocketChannel.class)
                .handler(NettyServer.initializer(pipeline -> pipeline.addLast(
                        Http2FrameCodecBuilder.forClient()
                                .gracefulShutdownTimeoutMillis(0)
                                .build(),
                        new Http2MultiplexHandler(new ChannelInboundHandlerAdapter()))))
                .connect(InetAddress.getLoopbackAddress(), server.port())
                .syncUninterruptibly()
                .channel();
        return server;
    }

    /** A request on the one connection. */
    private final class Call extends SimpleChannelInboundHandler<Object> {
        final CompletableFuture<Http2Headers> head = new CompletableFuture<>();
        final CompletableFuture<String> body = new CompletableFuture<>();
        final CompletableFuture<Long> reset = new CompletableFuture<>();
        final StringBuilder text = new StringBuilder();
        final Channel stream;

        Call(String method, String path) {
            stream = new Http2StreamChannelBootstrap(connection)
                    .handler(this)
                    .open()
                    .syncUninterruptibly()
                    .getNow();
            Http2Headers headers = new DefaultHttp2Headers()
                    .method(method)
                    .path(path)
                    .scheme("http")
                    .authority("localhost");
            stream.writeAndFlush(new DefaultHttp2HeadersFrame(headers, !method.equals("POST")))
                    .syncUninterruptibly();
        }

        Call upload(String part, boolean last) {
            stream.writeAndFlush(new DefaultHttp2DataFrame(Unpooled.copiedBuffer(part, UTF_8), last));
            return this;
        }

        String status() {
            return head.join().status().toString();
        }

        @Override
        protected void channelRead0(ChannelHandlerContext ctx, Object frame) {
            if (frame instanceof Http2HeadersFrame headers) {
                head.complete(headers.headers());
            } else if (frame instanceof Http2DataFrame data) {
                text.append(data.content().toString(UTF_8));
            }
            if (Http2Frames.INSTANCE.endsMessage(frame)) {
                body.complete(text.toString());
            }
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
            if (event instanceof Http2ResetFrame frame) {
                reset.complete(frame.errorCode());
            }
        }
    }

    private Call hold() {
        Call call = new Call("GET", "/hold");
        await(() -> app.started().contains("/hold"));
        return call;
    }

    @Test
    void eachStreamIsAdmittedByItself() throws Exception {
        start("limit.fixed=1", "queue.size=1");
        Call slow = hold();
        String large = "x".repeat(200_000);
        Call waiter = new Call("POST", "/upload").upload("one", false).upload(large, true);
        await(() -> load().waiting() == 1);
        Call refused = new Call("GET", "/more");
        assertThat(refused.status()).isEqualTo("503");
        assertThat(refused.head.join().contains("retry-after")).isTrue();
        assertThat(refused.head.join().contains("connection")).isFalse();
        assertThat(refused.body.join()).contains("QUEUE_FULL");
        assertThat(new Call("HEAD", "/more").body.join()).isEmpty();
        assertThat(new Call("GET", "/healthz").status()).isEqualTo("200");
        app.finish("/hold");
        assertThat(slow.status()).isEqualTo("200");
        assertThat(waiter.body.join()).endsWith("one" + large);
    }

    @Test
    void aRefusedUploadThatGoesOnIsStopped() throws Exception {
        start("limit.fixed=1", "queue.size=0");
        hold();
        Call endless = new Call("POST", "/upload");
        assertThat(endless.body.join()).contains("QUEUE_FULL");
        assertThat(endless.reset.join()).isEqualTo(Http2Error.NO_ERROR.code());
        assertThat(new Call("GET", "/healthz").status()).isEqualTo("200");
    }

    /** In raw frames, since over a distance a body is still on its way when the answer leaves. Netty's client would drop it. */
    @Test
    void bodiesThatCrossTheirRefusalsDoNotCostTheConnection() throws Exception {
        start("limit.fixed=1", "queue.size=0");
        hold();
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port())) {
            socket.setTcpNoDelay(true);
            socket.getOutputStream().write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(UTF_8));
            send(socket, Http2FrameTypes.SETTINGS, 0, 0, "");
            send(socket, Http2FrameTypes.WINDOW_UPDATE, 0, 0, "01000000");
            for (int stream = 1; stream < 500; stream += 2) {
                // POST http://a/
                send(socket, Http2FrameTypes.HEADERS, Http2Flags.END_HEADERS, stream, "838684010161");
                skipTo(socket, Http2FrameTypes.DATA);
                send(socket, Http2FrameTypes.PING, 0, 0, "00".repeat(8));
                skipTo(socket, Http2FrameTypes.PING);
                send(socket, Http2FrameTypes.DATA, Http2Flags.END_STREAM, stream, "00");
            }
        }
        assertThat(load().inFlight()).isEqualTo(1);
    }

    private static void send(Socket socket, byte type, int flags, int stream, String hex) throws IOException {
        socket.getOutputStream()
                .write(HexFormat.of()
                        .parseHex("%06x%02x%02x%08x%s".formatted(hex.length() / 2, type, flags, stream, hex)));
    }

    private static void skipTo(Socket socket, byte type) throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        int lengthAndType;
        do {
            lengthAndType = in.readInt();
            assertThat((byte) lengthAndType).as("the frame's type").isNotEqualTo(Http2FrameTypes.GO_AWAY);
            in.skipNBytes(5L + (lengthAndType >>> 8));
        } while ((byte) lengthAndType != type);
    }

    @Test
    void aResetFreesAWaiterButNotRunningWork() throws Exception {
        start("limit.fixed=1");
        hold().stream.close();
        Call waiter = new Call("POST", "/upload").upload("x".repeat(40_000), false);
        await(() -> load().waiting() == 1);
        waiter.stream.close();
        await(() -> load().waiting() == 0);
        assertThat(load().inFlight()).isEqualTo(1);
    }

    @Test
    void aClosedConnectionFreesItsWaiters() throws Exception {
        start("limit.fixed=1");
        hold();
        var unused = new Call("GET", "/a");
        await(() -> load().waiting() == 1);
        connection.pipeline().firstContext().close();
        await(() -> load().waiting() == 0);
    }

    @Test
    void aLateHandlerGets504OnItsStreamAlone() throws Exception {
        start("deadline.default=1s");
        Call slow = hold();
        time.advance(ofSeconds(1));
        assertThat(slow.status()).isEqualTo("504");
        assertThat(new Call("GET", "/a").status()).isEqualTo("200");
        assertThat(load().inFlight()).isEqualTo(1);
    }

    @Test
    void anEventStreamLeavesTheLimit() throws Exception {
        start("limit.fixed=1");
        assertThat(new Call("GET", "/events").status()).isEqualTo("200");
        assertThat(load()).isEqualTo(new Load(0, 0, 1, 0));
    }
}
