package dev.loadline.examples.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.loadline.netty.LoadlineHandler;
import dev.loadline.routing.Coordination;
import dev.loadline.routing.Shard;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.status.StatusServer;
import dev.loadline.shedding.status.StatusView;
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
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.apache.curator.framework.CuratorFramework;

/** Serves pages by key, 200 a second. Its argument is ZooKeeper's address. It picks its own ports, and prints them. */
public final class CacheServer {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final Cache<String, String> cache =
            Caffeine.newBuilder().maximumSize(10_000).build();
    private final ExecutorService workers = Executors.newFixedThreadPool(4);
    private final Gate gate = Gate.builder().build();
    private final CompletableFuture<Shard> joined = new CompletableFuture<>();

    private CacheServer() {}

    public static void main(String[] args) throws IOException {
        new CacheServer().start(CacheClient.connect(args[0]));
    }

    private void start(CuratorFramework curator) throws IOException {
        String address = LOOPBACK.getHostAddress() + ":" + listen();

        Coordination group = Coordination.zooKeeper(curator, "/cache");
        Shard shard = Shard.join(
                group, address, (arrived, left) -> cache.asMap().keySet().removeIf(left::contains));

        StatusView view = new StatusView(gate)
                .show("routing", () -> List.of(shard.overview()))
                .show("servers", shard::servers);

        joined.complete(shard);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            shard.close();
            curator.close();
        }));
        StatusServer status = new StatusServer(view, new InetSocketAddress(LOOPBACK, 0));
        System.out.println("Serving at " + address + ", with the status page on port " + status.port());
    }

    private int listen() {
        Channel listener = new ServerBootstrap()
                .group(new NioEventLoopGroup(1))
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline()
                                .addLast(
                                        new HttpServerCodec(),
                                        new LoadlineHandler(gate),
                                        new HttpObjectAggregator(1024),
                                        new Pages());
                    }
                })
                .bind(LOOPBACK, 0)
                .syncUninterruptibly()
                .channel();
        return ((InetSocketAddress) listener.localAddress()).getPort();
    }

    private String render(String key) {
        joined.join().record(key);
        // Stands for the work that each request takes, even with its template in the cache.
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
        // What a stand-in cached would never be reported as having left.
        UnaryOperator<String> load = missing -> "The page for " + missing + "\n";
        return joined.join().owns(key) ? cache.get(key, load) : load.apply(key);
    }

    private final class Pages extends SimpleChannelInboundHandler<FullHttpRequest> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
            String key = request.headers().get("Loadline-Key", "");
            workers.execute(() -> {
                FullHttpResponse response = new DefaultFullHttpResponse(
                        HttpVersion.HTTP_1_1, HttpResponseStatus.OK, Unpooled.copiedBuffer(render(key), UTF_8));
                HttpUtil.setContentLength(response, response.content().readableBytes());
                var unused = context.writeAndFlush(response);
            });
        }
    }
}
