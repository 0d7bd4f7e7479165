package dev.loadline.netty;

import dev.loadline.shedding.Reply;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ServerChannel;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import org.jspecify.annotations.Nullable;

/** How a pipeline spells requests and responses. */
interface Framing {
    /** The framing in which this message begins a request; null if it begins none. */
    static @Nullable Framing ofHead(Object message, Channel channel) {
        if (message instanceof HttpObject) {
            return message instanceof HttpRequest ? HttpObjects.INSTANCE : null;
        }
        // The order matters: without HTTP/2, its classes may be missing.
        return isStream(channel) && Http2Frames.isHead(message) ? Http2Frames.INSTANCE : null;
    }

    /** Whether the channel is one stream of an HTTP/2 connection. */
    static boolean isStream(Channel channel) {
        return channel.parent() != null && !(channel.parent() instanceof ServerChannel);
    }

    NettyInbound request(Object head, Channel channel, long queuedNanos);

    /** Whether the connection can carry another request after this one is refused. */
    boolean keepsAlive(Object head);

    boolean endsMessage(Object message);

    /** Zero unless the message begins a response. */
    int status(Object message);

    @Nullable
    String contentType(Object responseHead);

    /** Null removes the header. */
    void setHeader(Object responseHead, String name, @Nullable String value);

    ChannelFuture write(ChannelHandlerContext ctx, Reply reply, ByteBuf body);
}
