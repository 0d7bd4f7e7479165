package dev.loadline.netty;

import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;

/** An exception travels away from {@link LoadlineHandler}, so this waits at the pipeline's end for those it can answer. */
@ChannelHandler.Sharable
final class Escapes extends ChannelInboundHandlerAdapter {
    private static final Escapes INSTANCE = new Escapes();

    static void watch(ChannelPipeline pipeline) {
        pipeline.addLast(INSTANCE);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        ChannelExchange exchange = ctx.channel().attr(ChannelExchange.CURRENT).get();
        if (exchange == null || !exchange.onEscaped(cause)) {
            ctx.fireExceptionCaught(cause);
        }
    }
}
