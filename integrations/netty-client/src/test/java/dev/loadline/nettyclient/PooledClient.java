package dev.loadline.nettyclient;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.retry.Caller;
import dev.loadline.testkit.ClientContract;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.pool.AbstractChannelPoolHandler;
import io.netty.channel.pool.AbstractChannelPoolMap;
import io.netty.channel.pool.FixedChannelPool;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpVersion;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/** With a null caller it uses the pools directly, as the benchmark's baseline. */
final class PooledClient implements ClientContract.Client {
    private final Caller caller;
    private final EventLoopGroup loops = new NioEventLoopGroup(2);
    private final Queue<FullHttpResponse> received = new ConcurrentLinkedQueue<>();
    private final AbstractChannelPoolMap<InetSocketAddress, FixedChannelPool> pools = new AbstractChannelPoolMap<>() {
        @Override
        protected FixedChannelPool newPool(InetSocketAddress server) {
            return new FixedChannelPool(
                    new Bootstrap().group(loops).channel(NioSocketChannel.class).remoteAddress(server),
                    new AbstractChannelPoolHandler() {
                        @Override
                        public void channelCreated(Channel channel) {
                            channel.pipeline()
                                    .addLast(
                                            new HttpClientCodec(),
                                            new HttpObjectAggregator(2 << 20),
                                            onResponse((ctx, response) -> {
                                                received.removeIf(earlier -> earlier.refCnt() == 0);
                                                received.add(response);
                                                ctx.fireChannelRead(response);
                                            }));
                        }
                    },
                    2);
        }
    };

    PooledClient(Caller caller) {
        this.caller = caller;
    }

    private static SimpleChannelInboundHandler<FullHttpResponse> onResponse(
            BiConsumer<ChannelHandlerContext, FullHttpResponse> action) {
        return new SimpleChannelInboundHandler<>(FullHttpResponse.class, false) {
            @Override
            protected void channelRead0(ChannelHandlerContext ctx, FullHttpResponse response) {
                action.accept(ctx, response);
            }
        };
    }

    @Override
    public ClientContract.Response send(ClientContract.Request request) throws Exception {
        URI uri = request.uri();
        FullHttpRequest message = new DefaultFullHttpRequest(
                HttpVersion.HTTP_1_1,
                HttpMethod.valueOf(request.method()),
                uri.getPath() + (uri.getQuery() == null ? "" : "?" + uri.getQuery()),
                Unpooled.copiedBuffer(request.body(), UTF_8));
        request.headers().forEach(message.headers()::set);
        InetSocketAddress server = new InetSocketAddress(uri.getHost(), uri.getPort());
        Future<FullHttpResponse> future = caller == null
                ? sendBare(pools.get(server), message)
                : new LoadlineNettyClient(pools, caller).send(server, message);
        request.onStart().accept(() -> future.cancel(true));
        FullHttpResponse response = future.get();
        try {
            return new ClientContract.Response(
                    response.status().code(),
                    response.headers().get("Retry-After"),
                    response.content().toString(UTF_8));
        } finally {
            response.release();
        }
    }

    private static Future<FullHttpResponse> sendBare(FixedChannelPool pool, FullHttpRequest request) {
        CompletableFuture<FullHttpResponse> future = new CompletableFuture<>();
        pool.acquire().addListener(acquired -> {
            Channel channel = (Channel) acquired.getNow();
            channel.pipeline().addLast(onResponse((ctx, response) -> {
                ctx.pipeline().removeLast();
                pool.release(channel);
                future.complete(response);
            }));
            channel.writeAndFlush(request);
        });
        return future;
    }

    /** Unreleased responses count too. */
    @Override
    public int held() {
        int held = caller.to("server").snapshot().inFlight()
                + received.stream().mapToInt(FullHttpResponse::refCnt).sum();
        for (var entry : pools) {
            held += entry.getValue().acquiredChannelCount();
        }
        return held;
    }

    @Override
    public void close() {
        pools.close();
        loops.shutdownGracefully(0, 5, TimeUnit.SECONDS);
    }
}
