package dev.loadline.netty;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.shedding.Reply;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Sends Loadline's own answer to one request, and then disposes of the rest of that request. Belongs to the event loop. */
final class Answerer {
    /**
     * How long the rest of an answered request is read and dropped. Closing on unread input can destroy the answer. On HTTP/2,
     * Netty answers each frame that follows a reset with another, and ends the connection after 200 of those.
     */
    private static final long LINGER_SECONDS = 2;

    private final ChannelHandlerContext ctx;
    private final Framing framing;
    private final boolean headOnly;
    private boolean requestEnded;
    private @Nullable Runnable afterRequest;

    Answerer(ChannelHandlerContext ctx, Framing framing, String method) {
        this.ctx = ctx;
        this.framing = framing;
        this.headOnly = method.equals("HEAD");
    }

    void onRequestEnded() {
        requestEnded = true;
        Runnable action = afterRequest;
        afterRequest = null;
        if (action != null) {
            action.run();
        }
    }

    boolean hasRequestEnded() {
        return requestEnded;
    }

    void answer(Reply reply, boolean close) {
        ByteBuf body = Unpooled.copiedBuffer(reply.body(), UTF_8);
        Reply framed = reply.withHeader("Content-Length", Integer.toString(body.readableBytes()));
        if (headOnly) {
            body.clear();
        }
        ChannelFuture written = framing.write(ctx, close ? framed.withHeader("Connection", "close") : framed, body);
        // As a task, so that parts of the request that are already decoded have been seen.
        written.addListener(unused -> ctx.executor().execute(() -> afterAnswer(close || !written.isSuccess())));
    }

    private void afterAnswer(boolean close) {
        if (requestEnded || !ctx.channel().isActive()) {
            if (close) {
                ctx.close();
            }
        } else {
            ScheduledFuture<?> linger = ctx.executor().schedule(this::cutOff, LINGER_SECONDS, TimeUnit.SECONDS);
            afterRequest = () -> {
                linger.cancel(false);
                afterAnswer(close);
            };
        }
    }

    private ChannelFuture cutOff() {
        return Framing.isStream(ctx.channel()) ? Http2Frames.stopUpload(ctx) : ctx.close();
    }
}
