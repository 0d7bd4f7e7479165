package dev.loadline.netty;

import dev.loadline.shedding.Reply;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.DefaultHttp2ResetFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.codec.http2.Http2ResetFrame;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The frames of one HTTP/2 stream. Only this class needs Netty's HTTP/2 codec. */
enum Http2Frames implements Framing {
    INSTANCE;

    static boolean isHead(Object message) {
        return message instanceof Http2HeadersFrame frame && frame.headers().method() != null;
    }

    static boolean isReset(Object event) {
        return event instanceof Http2ResetFrame;
    }

    /** Stops an upload that has been answered. Any other code would count towards Netty's limit on resets. */
    static ChannelFuture stopUpload(ChannelHandlerContext ctx) {
        return ctx.writeAndFlush(new DefaultHttp2ResetFrame(Http2Error.NO_ERROR));
    }

    @Override
    public NettyInbound request(Object head, Channel channel, long queuedNanos) {
        Http2Headers headers = ((Http2HeadersFrame) head).headers();
        return new NettyInbound(
                headers.method().toString(),
                Objects.toString(headers.path(), ""),
                name -> headers.getAll(name.toLowerCase(Locale.ROOT)),
                channel,
                queuedNanos);
    }

    @Override
    public boolean keepsAlive(Object head) {
        return true;
    }

    @Override
    public boolean endsMessage(Object message) {
        return (message instanceof Http2HeadersFrame headers && headers.isEndStream())
                || (message instanceof Http2DataFrame data && data.isEndStream())
                || message instanceof Http2ResetFrame;
    }

    @Override
    public int status(Object message) {
        CharSequence status =
                message instanceof Http2HeadersFrame frame ? frame.headers().status() : null;
        return status == null ? 0 : HttpResponseStatus.parseLine(status).code();
    }

    @Override
    public @Nullable String contentType(Object responseHead) {
        return Objects.toString(((Http2HeadersFrame) responseHead).headers().get(HttpHeaderNames.CONTENT_TYPE), null);
    }

    @Override
    public void setHeader(Object responseHead, String name, @Nullable String value) {
        Http2Headers headers = ((Http2HeadersFrame) responseHead).headers();
        String key = name.toLowerCase(Locale.ROOT);
        if (value != null) {
            headers.set(key, value);
        } else if (headers.contains(key)) {
            headers.remove(key);
        }
    }

    @Override
    public ChannelFuture write(ChannelHandlerContext ctx, Reply reply, ByteBuf body) {
        Http2Headers headers = new DefaultHttp2Headers().status(Integer.toString(reply.status()));
        reply.headers().forEach((name, value) -> headers.set(name.toLowerCase(Locale.ROOT), value));
        ctx.write(new DefaultHttp2HeadersFrame(headers));
        return ctx.writeAndFlush(new DefaultHttp2DataFrame(body, true));
    }
}
