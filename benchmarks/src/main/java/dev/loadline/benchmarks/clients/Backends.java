package dev.loadline.benchmarks.clients;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;

/** Servers on one Netty event loop, each with a port of its own. */
final class Backends implements AutoCloseable {
    final AtomicLong requests = new AtomicLong();
    final List<URI> uris = new ArrayList<>();
    private final EventLoopGroup loop = new NioEventLoopGroup(1);

    Backends(int count, IntSupplier status, IntSupplier delayMillis) throws InterruptedException {
        ServerBootstrap bootstrap = new ServerBootstrap()
                .group(loop)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline()
                                .addLast(new HttpServerCodec(), new SimpleChannelInboundHandler<LastHttpContent>() {
                                    @Override
                                    protected void channelRead0(ChannelHandlerContext ctx, LastHttpContent request) {
                                        requests.incrementAndGet();
                                        FullHttpResponse response = new DefaultFullHttpResponse(
                                                HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status.getAsInt()));
                                        HttpUtil.setContentLength(response, 0);
                                        ctx.executor()
                                                .schedule(
                                                        () -> ctx.writeAndFlush(response),
                                                        delayMillis.getAsInt(),
                                                        TimeUnit.MILLISECONDS);
                                    }

                                    @Override
                                    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
                                        ctx.close();
                                    }
                                });
                    }
                });
        for (int i = 0; i < count; i++) {
            uris.add(URI.create("http://127.0.0.1:"
                    + ((InetSocketAddress) bootstrap
                                    .bind("127.0.0.1", 0)
                                    .sync()
                                    .channel()
                                    .localAddress())
                            .getPort()));
        }
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
    }
}
