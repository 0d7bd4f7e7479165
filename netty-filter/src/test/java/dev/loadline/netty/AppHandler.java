package dev.loadline.netty;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.RequestContext;
import dev.loadline.testkit.App;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletionException;

/** An ordinary handler for the test application: it knows nothing of permits, and answers from another thread. */
class AppHandler extends SimpleChannelInboundHandler<HttpObject> {
    private final App app;
    private final StringBuilder body = new StringBuilder();
    private String path;

    AppHandler(App app) {
        this.app = app;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext ctx, HttpObject message) {
        if (message instanceof HttpRequest request) {
            path = request.uri();
            body.setLength(0);
        }
        if (message instanceof HttpContent content) {
            body.append(content.content().toString(UTF_8));
        }
        if (message instanceof LastHttpContent) {
            assertThat(RequestContext.current())
                    .isEqualTo(Exchange.of(ctx.channel()).context());
            respond(ctx, app.handle(path, RequestContext.current(), body.toString()));
        }
    }

    private static void respond(ChannelHandlerContext ctx, App.Answer answer) {
        if (answer.events()) {
            HttpResponse head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
            head.headers().set("content-type", "text/event-stream").set("transfer-encoding", "chunked");
            ctx.writeAndFlush(head);
        }
        answer.body()
                .thenAccept(text -> ctx.writeAndFlush(
                        answer.events() ? new DefaultLastHttpContent(buffer(ctx, text)) : response(ctx, 200, text)));
    }

    static FullHttpResponse response(ChannelHandlerContext ctx, int status, String text) {
        FullHttpResponse response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status), buffer(ctx, text));
        HttpUtil.setContentLength(response, response.content().readableBytes());
        return response;
    }

    static ByteBuf buffer(ChannelHandlerContext ctx, String text) {
        return ctx.alloc().buffer().writeBytes(text.getBytes(UTF_8));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        if (cause instanceof IOException) {
            ctx.close();
        } else if (cause instanceof CompletionException || cause instanceof UncheckedIOException) {
            ctx.fireExceptionCaught(cause);
        } else {
            ctx.writeAndFlush(response(ctx, 500, cause.toString()));
        }
    }
}
