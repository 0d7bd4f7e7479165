package dev.loadline.benchmarks.server;

import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.netty.LoadlineHandler;
import dev.loadline.shedding.Gate;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.codec.http.HttpVersion;
import java.net.InetAddress;
import java.net.InetSocketAddress;

final class NettyServer {
    private NettyServer() {}

    static int start(Backend backend, Front front) {
        Gate gate = front.gate();
        Channel listener = new ServerBootstrap()
                .group(new NioEventLoopGroup())
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(new HttpServerCodec(), new HttpServerKeepAliveHandler());
                        if (gate != null) {
                            channel.pipeline().addLast(new LoadlineHandler(gate));
                        }
                        channel.pipeline()
                                .addLast(new HttpObjectAggregator(64 * 1024), new BackendHandler(backend, front));
                    }
                })
                .bind(InetAddress.getLoopbackAddress(), 0)
                .syncUninterruptibly()
                .channel();
        return ((InetSocketAddress) listener.localAddress()).getPort();
    }

    private static final class BackendHandler extends SimpleChannelInboundHandler<FullHttpRequest> {
        private final Backend backend;
        private final Front front;

        BackendHandler(Backend backend, Front front) {
            this.backend = backend;
            this.front = front;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext ctx, FullHttpRequest request) {
            Permit permit = front.askPeer(request.uri());
            if (permit == null) {
                answer(ctx, HttpResponseStatus.SERVICE_UNAVAILABLE, "");
                return;
            }
            String path = request.uri();
            backend.submit(path, () -> {
                permit.release(Outcome.SUCCESS);
                answer(ctx, HttpResponseStatus.OK, path);
            });
        }

        private static void answer(ChannelHandlerContext ctx, HttpResponseStatus status, String path) {
            FullHttpResponse response = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(Backend.body(path)));
            response.headers()
                    .set(HttpHeaderNames.CONTENT_TYPE, "text/plain")
                    .set(HttpHeaderNames.CONTENT_LENGTH, response.content().readableBytes());
            if (status.code() == 503) {
                response.headers().set(HttpHeaderNames.RETRY_AFTER, 1);
            }
            ctx.writeAndFlush(response);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            ctx.close();
        }
    }
}
