package dev.loadline.netty;

import dev.loadline.shedding.Reply;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpChunkedInput;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The messages of {@code HttpServerCodec} and {@code Http2StreamFrameToHttpObjectCodec}, aggregated or not. */
enum HttpObjects implements Framing {
    INSTANCE;

    @Override
    public NettyInbound request(Object head, Channel channel, long queuedNanos) {
        HttpRequest request = (HttpRequest) head;
        return new NettyInbound(
                request.method().name(),
                request.uri(),
                name -> request.headers().contains(name) ? request.headers().getAll(name) : List.of(),
                channel,
                queuedNanos);
    }

    @Override
    public boolean keepsAlive(Object head) {
        return head instanceof HttpRequest message
                && HttpUtil.isKeepAlive(message)
                && message.protocolVersion().isKeepAliveDefault()
                && message.decoderResult().isSuccess()
                // After a refusal the client may send the body or not, so what comes next would be ambiguous.
                && !HttpUtil.is100ContinueExpected(message);
    }

    @Override
    public boolean endsMessage(Object message) {
        return message instanceof LastHttpContent || message instanceof HttpChunkedInput;
    }

    @Override
    public int status(Object message) {
        return message instanceof HttpResponse response ? response.status().code() : 0;
    }

    @Override
    public @Nullable String contentType(Object responseHead) {
        return ((HttpResponse) responseHead).headers().get(HttpHeaderNames.CONTENT_TYPE);
    }

    @Override
    public void setHeader(Object responseHead, String name, @Nullable String value) {
        HttpHeaders headers = ((HttpResponse) responseHead).headers();
        if (value != null) {
            headers.set(name, value);
        } else if (headers.contains(name)) {
            headers.remove(name);
        }
    }

    @Override
    public ChannelFuture write(ChannelHandlerContext ctx, Reply reply, ByteBuf body) {
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(reply.status()), body);
        reply.headers().forEach(response.headers()::set);
        return ctx.writeAndFlush(response);
    }
}
