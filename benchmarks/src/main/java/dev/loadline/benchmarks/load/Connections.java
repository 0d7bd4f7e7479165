package dev.loadline.benchmarks.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.concurrent.ScheduledFuture;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keep-alive HTTP/1.1 connections to one server, each carrying one request at a time. It belongs to its event loop. */
final class Connections {
    private static final int MOST_OPEN = 10_000;

    private final URI server;
    private final InetSocketAddress address;
    private final @Nullable SslContext tls;
    private final EventLoop loop;
    private final Consumer<String> onFailure;
    private final Deque<Connection> idle = new ArrayDeque<>();
    private int open;

    Connections(URI server, EventLoop loop, Consumer<String> onFailure) throws IOException {
        this.onFailure = onFailure;
        boolean secure = server.getScheme().equalsIgnoreCase("https");
        this.server = server;
        this.address = new InetSocketAddress(
                InetAddress.getByName(server.getHost()), server.getPort() >= 0 ? server.getPort() : secure ? 443 : 80);
        this.tls = secure
                ? SslContextBuilder.forClient()
                        .endpointIdentificationAlgorithm("HTTPS")
                        .build()
                : null;
        this.loop = loop;
    }

    static void loadClasses() {
        EmbeddedChannel channel = new EmbeddedChannel(new HttpClientCodec());
        channel.writeOutbound(new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/"));
        channel.writeInbound(Unpooled.copiedBuffer("HTTP/1.1 204 OK\r\n\r\n", UTF_8));
        channel.finishAndReleaseAll();
    }

    /** Tells the receiver of exactly one fate. A request that times out has its connection closed. */
    void send(Plan.Endpoint endpoint, long timeoutNanos, Consumer<Fate> receiver) {
        if (idle.isEmpty() && open == MOST_OPEN) {
            receiver.accept(Fate.UNSENT);
            return;
        }
        FullHttpRequest request = new DefaultFullHttpRequest(
                HttpVersion.HTTP_1_1,
                HttpMethod.valueOf(endpoint.method()),
                endpoint.path(),
                Unpooled.copiedBuffer(endpoint.body(), UTF_8));
        for (String header : endpoint.headers()) {
            String[] parts = header.split(":", 2);
            request.headers().add(parts[0].strip(), parts[1].strip());
        }
        if (!request.headers().contains(HttpHeaderNames.HOST)) {
            request.headers().set(HttpHeaderNames.HOST, server.getRawAuthority());
        }
        request.headers().set(HttpHeaderNames.CONTENT_LENGTH, request.content().readableBytes());
        (idle.isEmpty() ? new Connection() : idle.pop()).send(request, timeoutNanos, receiver);
    }

    private final class Connection extends SimpleChannelInboundHandler<HttpObject> {
        private final ChannelFuture connected = new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        if (tls != null) {
                            channel.pipeline()
                                    .addLast(tls.newHandler(channel.alloc(), server.getHost(), address.getPort()));
                        }
                        channel.pipeline().addLast(new HttpClientCodec(), Connection.this);
                    }
                })
                .connect(address);
        private @Nullable Consumer<Fate> receiver;
        private @Nullable HttpResponse head;
        private @Nullable Throwable fault;
        private @Nullable ScheduledFuture<?> timeout;

        Connection() {
            open++;
            whenConnected(attempt -> {
                if (attempt.isSuccess()) {
                    connected.channel().closeFuture().addListener(closed -> open--);
                } else {
                    open--;
                }
            });
        }

        /** If no socket could be made, Netty tells listeners on another thread. */
        private void whenConnected(Consumer<ChannelFuture> action) {
            connected.addListener(unused -> {
                if (loop.inEventLoop()) {
                    action.accept(connected);
                } else {
                    loop.execute(() -> action.accept(connected));
                }
            });
        }

        void send(FullHttpRequest request, long timeoutNanos, Consumer<Fate> receiver) {
            this.receiver = receiver;
            head = null;
            timeout = loop.schedule(() -> end(Fate.TIMED_OUT, false), timeoutNanos, TimeUnit.NANOSECONDS);
            whenConnected(attempt -> {
                if (attempt.isSuccess()) {
                    connected
                            .channel()
                            .writeAndFlush(request)
                            .addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
                } else {
                    request.release();
                    fault = attempt.cause();
                    boolean ours = attempt.cause().getCause() instanceof BindException
                            || attempt.cause() instanceof ChannelException;
                    end(ours ? Fate.UNSENT : Fate.FAILED, false);
                }
            });
        }

        /** The body is read and dropped, however long it is. */
        @Override
        protected void channelRead0(ChannelHandlerContext ctx, HttpObject message) {
            head = message instanceof HttpResponse response ? response : head;
            if (message.decoderResult().isFailure()) {
                fault = message.decoderResult().cause();
                end(Fate.FAILED, false);
            } else if (message instanceof LastHttpContent
                    && head != null
                    && head.status().code() >= 200) {
                end(
                        Fate.of(head.status().code(), head.headers().contains(HttpHeaderNames.RETRY_AFTER)),
                        HttpUtil.isKeepAlive(head));
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext ctx) {
            idle.remove(this);
            end(Fate.FAILED, false);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            fault = requireNonNullElse(fault, cause);
            ctx.close();
        }

        private void end(Fate fate, boolean reusable) {
            Consumer<Fate> waiting = receiver;
            receiver = null;
            if (waiting == null) {
                return;
            }
            requireNonNull(timeout).cancel(false);
            if (fate == Fate.FAILED) {
                onFailure.accept(
                        fault != null
                                ? requireNonNullElse(fault.getCause(), fault).toString()
                                : head != null && head.status().code() >= 400
                                        ? "status " + head.status().code()
                                        : "the server closed the connection");
            }
            if (reusable && connected.channel().isActive()) {
                idle.push(this);
            } else if (connected.channel().isRegistered()) {
                connected.channel().close();
            }
            waiting.accept(fate);
        }
    }
}
