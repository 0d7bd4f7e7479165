package dev.loadline.examples.netty;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.core.RequestContext;
import dev.loadline.core.SettingsFile;
import dev.loadline.netty.LoadlineHandler;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.status.StatusServer;
import dev.loadline.shedding.status.StatusView;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Greets on port 8080, shows its status on 9090, and follows the settings file that its argument names. */
public final class HelloServer implements AutoCloseable {
    private final EventLoopGroup loops = new NioEventLoopGroup();
    private final SettingsFile file;
    final StatusServer status;
    final int port;

    HelloServer(Path settings, int port, int statusPort) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        Gate gate = Gate.builder().build();
        file = SettingsFile.watch(settings, gate);
        status = new StatusServer(new StatusView(gate), new InetSocketAddress(loopback, statusPort));
        Channel listener = new ServerBootstrap()
                .group(loops)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline()
                                .addLast(
                                        new HttpServerCodec(),
                                        new HttpServerKeepAliveHandler(),
                                        new LoadlineHandler(gate),
                                        new HttpObjectAggregator(65536),
                                        new Greeter());
                    }
                })
                .bind(loopback, port)
                .syncUninterruptibly()
                .channel();
        this.port = ((InetSocketAddress) listener.localAddress()).getPort();
    }

    public static void main(String[] args) throws IOException {
        HelloServer server = new HelloServer(Path.of(args.length > 0 ? args[0] : "loadline.properties"), 8080, 9090);
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    }

    @Override
    public void close() {
        file.close();
        status.close();
        loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
    }

    private static final class Greeter extends SimpleChannelInboundHandler<FullHttpRequest> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
            String text = "Hello. Your priority is "
                    + RequestContext.current().priority().label() + ".\n";
            FullHttpResponse response = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1, HttpResponseStatus.OK, Unpooled.copiedBuffer(text, UTF_8));
            HttpUtil.setContentLength(response, response.content().readableBytes());
            var unused = context.writeAndFlush(response);
        }
    }
}
