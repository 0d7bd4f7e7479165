package dev.loadline.netty;

import dev.loadline.core.Time;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateSnapshot;
import dev.loadline.testkit.ServerFixture;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A real Netty server on the loopback address. */
record NettyServer(Gate gate, EventLoopGroup loops, int port, ChannelGroup connections)
        implements ServerFixture.Server {
    static NettyServer start(Map<String, String> settings, Time time, BiConsumer<ChannelPipeline, Gate> layout) {
        Gate gate = Gate.builder().settings(settings).time(time, new Random(1)).build();
        EventLoopGroup loops = new NioEventLoopGroup(2);
        ChannelGroup connections = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE);
        Channel listener = new ServerBootstrap()
                .group(loops)
                .channel(NioServerSocketChannel.class)
                .childHandler(initializer(pipeline -> {
                    connections.add(pipeline.channel());
                    layout.accept(pipeline, gate);
                }))
                .bind(InetAddress.getLoopbackAddress(), 0)
                .syncUninterruptibly()
                .channel();
        return new NettyServer(gate, loops, ((InetSocketAddress) listener.localAddress()).getPort(), connections);
    }

    static ChannelHandler initializer(Consumer<ChannelPipeline> layout) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                layout.accept(channel.pipeline());
            }
        };
    }

    @Override
    public ServerFixture.Load load() {
        GateSnapshot state = gate.snapshot();
        return new ServerFixture.Load(
                state.inFlight(),
                state.waiting(),
                state.openStreams(),
                state.rejected().total());
    }

    @Override
    public void stop() {
        connections.close().awaitUninterruptibly();
        loops.shutdownGracefully(0, 10, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
