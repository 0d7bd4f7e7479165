package dev.loadline.benchmarks.load;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sends a plan's requests when they are due, however the server is doing. Each request in flight has a connection of
 * its own, which is closed if the client's timeout passes. All but the pacing happens on one event loop.
 */
public final class Generator {
    private static final int MOST_RESPONSE_BYTES = 1 << 20;

    private final Plan plan;
    private final InetSocketAddress server;
    private final EventLoop loop;
    private final Results results;
    private final List<Plan.Arrival> arrivals;
    private final CountDownLatch unanswered;
    private final Deque<Connection> idle = new ArrayDeque<>();
    private long startNanos;

    /** Hears of the run as it goes. */
    public interface Progress {
        void onStart(long startNanos);

        /** Called on the event loop, when a tick of the results is complete. */
        void onTick(Results results, int tick);
    }

    private Generator(Plan plan, InetSocketAddress server, EventLoop loop) {
        this.plan = plan;
        this.server = server;
        this.loop = loop;
        this.results = new Results(plan);
        this.arrivals = plan.arrivals();
        this.unanswered = new CountDownLatch(arrivals.size());
    }

    /** Returns at most the client's timeout after the plan's end. */
    public static Results run(Plan plan, InetSocketAddress server, Progress progress) throws InterruptedException {
        EventLoopGroup group = new NioEventLoopGroup(1);
        try {
            return new Generator(plan, server, group.next()).run(progress);
        } finally {
            group.shutdownGracefully(0, 5, TimeUnit.SECONDS).await();
        }
    }

    private Results run(Progress progress) throws InterruptedException {
        startNanos = System.nanoTime();
        progress.onStart(startNanos);
        IntStream.range(0, results.ticks())
                .forEach(tick -> loop.schedule(
                        () -> progress.onTick(results, tick),
                        (tick + 1) * Results.TICK.toNanos() - now(),
                        TimeUnit.NANOSECONDS));
        for (Plan.Arrival arrival : arrivals) {
            while (arrival.dueNanos() > now()) {
                LockSupport.parkNanos(arrival.dueNanos() - now());
            }
            loop.execute(() -> new Request(arrival).send());
        }
        unanswered.await();
        return results;
    }

    private long now() {
        return System.nanoTime() - startNanos;
    }

    private final class Request {
        private final Plan.Arrival arrival;
        private final ScheduledFuture<?> timeout;
        private final Connection connection = idle.isEmpty() ? new Connection() : idle.pop();

        Request(Plan.Arrival arrival) {
            this.arrival = arrival;
            long leftNanos = arrival.dueNanos() + plan.clientTimeout().toNanos() - now();
            this.timeout = loop.schedule(() -> connection.end(Fate.TIMED_OUT, false), leftNanos, TimeUnit.NANOSECONDS);
        }

        void send() {
            Plan.Endpoint endpoint = plan.mix().get(arrival.endpoint());
            FullHttpRequest request = new DefaultFullHttpRequest(
                    HttpVersion.HTTP_1_1,
                    HttpMethod.valueOf(endpoint.method()),
                    endpoint.path(),
                    Unpooled.EMPTY_BUFFER);
            request.headers()
                    .set(HttpHeaderNames.HOST, server.getHostString() + ":" + server.getPort())
                    .set(HttpHeaderNames.CONTENT_LENGTH, 0);
            connection.send(this, request);
        }

        void end(Fate fate) {
            timeout.cancel(false);
            results.add(arrival, fate, now());
            unanswered.countDown();
        }
    }

    private final class Connection extends SimpleChannelInboundHandler<FullHttpResponse> {
        private final ChannelFuture connected = new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline()
                                .addLast(
                                        new HttpClientCodec(),
                                        new HttpObjectAggregator(MOST_RESPONSE_BYTES),
                                        Connection.this);
                    }
                })
                .connect(server);
        private @Nullable Request current;

        void send(Request request, FullHttpRequest message) {
            current = request;
            connected.addListener(attempt -> {
                if (attempt.isSuccess()) {
                    connected.channel().writeAndFlush(message).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
                } else {
                    end(Fate.FAILED, false);
                }
            });
        }

        @Override
        protected void channelRead0(ChannelHandlerContext ctx, FullHttpResponse response) {
            int status = response.status().code();
            Fate fate = status < 400 ? Fate.SERVED : Fate.FAILED;
            if (status == 429 || status == 503) {
                fate = response.headers().contains(HttpHeaderNames.RETRY_AFTER)
                        ? Fate.REFUSED
                        : Fate.REFUSED_WITHOUT_RETRY_AFTER;
            }
            end(fate, HttpUtil.isKeepAlive(response));
        }

        @Override
        public void channelInactive(ChannelHandlerContext ctx) {
            idle.remove(this);
            end(Fate.FAILED, false);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
            ctx.close();
        }

        void end(Fate fate, boolean reusable) {
            Request request = current;
            current = null;
            if (request == null) {
                return;
            }
            request.end(fate);
            if (reusable) {
                idle.push(this);
            } else {
                connected.channel().close();
            }
        }
    }
}
