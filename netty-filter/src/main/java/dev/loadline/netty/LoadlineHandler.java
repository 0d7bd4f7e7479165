package dev.loadline.netty;

import static java.util.Objects.requireNonNull;

import dev.loadline.shedding.Gate;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.EventExecutor;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts a {@link Gate} in front of a Netty server's handlers. Add a new one to each HTTP/1.1 connection or HTTP/2 stream:
 * after the codec and any {@code HttpServerKeepAliveHandler}, and before any aggregator or
 * {@code HttpServerExpectContinueHandler}, so that a refused request's body is never asked for or collected.
 *
 * <p>It never blocks. Requests on one connection go through one at a time, which keeps pipelined responses in order. A
 * permit lasts until the handler writes the end of its response. See {@link Exchange} for what the handler can read.
 */
public final class LoadlineHandler extends ChannelDuplexHandler {
    private static final Logger LOG = LoggerFactory.getLogger(LoadlineHandler.class);
    private static final AtomicBoolean MISPLACEMENT_LOGGED = new AtomicBoolean();

    private final Gate gate;
    private final ToLongFunction<EventExecutor> lag;
    private @Nullable Inbox inbox;
    private @Nullable ChannelExchange exchange;
    private boolean pumping;
    private boolean gone;

    /** The client has finished sending. Later handlers hear of it only after what it sent. */
    private boolean inputShutdownHeld;

    public LoadlineHandler(Gate gate) {
        this(gate, LoopLag::waitedNanos);
    }

    LoadlineHandler(Gate gate, ToLongFunction<EventExecutor> lag) {
        this.gate = requireNonNull(gate);
        this.lag = lag;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext ctx) {
        inbox = new Inbox(ctx);
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        inbox().add(message);
        pump(ctx);
        if (inbox().isOverflowing()) {
            onGone();
            ctx.close();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext ctx) {
        ctx.fireChannelReadComplete();
        inbox().readIfDue();
    }

    @Override
    public void read(ChannelHandlerContext ctx) {
        inbox().onReadRequest();
    }

    @Override
    public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
        if (exchange != null && !exchange.onWrite(message)) {
            ReferenceCountUtil.release(message);
            promise.tryFailure(new ClosedChannelException());
            return;
        }
        if (exchange != null && exchange.endsWhenWritten(message)) {
            ChannelExchange streaming = exchange;
            ctx.write(message, promise.unvoid()).addListener(written -> streaming.onStreamEnded());
        } else {
            ctx.write(message, promise);
        }
        if (!pumping && inbox().peek() != null) {
            // As a task, so that the handler has finished with this response before it gets the next request.
            ctx.executor().execute(() -> resume(ctx));
        }
    }

    @Override
    public void close(ChannelHandlerContext ctx, ChannelPromise promise) {
        if (exchange != null) {
            exchange.onClose();
        }
        ctx.close(promise);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext ctx) {
        ctx.fireChannelWritabilityChanged();
        if (inbox().peek() != null) {
            ctx.executor().execute(() -> resume(ctx));
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof ChannelInputShutdownEvent && inbox().peek() != null) {
            inputShutdownHeld = true;
            return;
        }
        if (Framing.isStream(ctx.channel()) && Http2Frames.isReset(event)) {
            onGone();
        }
        ctx.fireUserEventTriggered(event);
    }

    /** Handlers close the channel on a reset connection. That must not be taken for the end of their work. */
    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        if (cause instanceof IOException) {
            onGone();
        }
        ctx.fireExceptionCaught(cause);
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
        onGone();
        ctx.fireChannelInactive();
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext ctx) {
        if (exchange != null) {
            exchange.onUnwatched();
        }
        while (ctx.channel().isActive() && inbox().peek() != null) {
            inbox().forward();
        }
        inbox().discardAll();
        inbox().updatePause();
    }

    private void onGone() {
        gone = true;
        if (exchange != null) {
            exchange.onGone();
        }
        inbox().discardAll();
        inbox().updatePause();
    }

    /** Handlers expect a read to be completed, and many flush only then. */
    private void resume(ChannelHandlerContext ctx) {
        if (pump(ctx)) {
            channelReadComplete(ctx);
        }
        if (inputShutdownHeld && inbox().peek() == null) {
            inputShutdownHeld = false;
            ctx.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        }
    }

    /** Moves held messages on for as long as they can go. Returns whether any did. */
    private boolean pump(ChannelHandlerContext ctx) {
        if (pumping) {
            return false;
        }
        boolean moved = false;
        pumping = true;
        try {
            for (Object message = inbox().peek(); message != null && step(ctx, message); message = inbox().peek()) {
                moved = true;
            }
        } finally {
            pumping = false;
        }
        inbox().updatePause();
        return moved;
    }

    private boolean step(ChannelHandlerContext ctx, Object message) {
        if (gone) {
            inbox().discard();
            return true;
        }
        if (exchange != null && exchange.consume(inbox(), message)) {
            return true;
        }
        Framing framing = Framing.ofHead(message, ctx.channel());
        if (exchange == null && framing == null) {
            warnIfMisplaced(message);
            inbox().forward();
            return true;
        }
        // A peer that is not reading gets no more responses to leave unread.
        if (framing == null
                || (exchange != null && !exchange.isOver())
                || !ctx.channel().isWritable()) {
            return false;
        }
        if (exchange == null) {
            Escapes.watch(ctx.pipeline());
        }
        exchange = new ChannelExchange(gate, ctx, framing, message, lag.applyAsLong(ctx.executor()), () -> resume(ctx));
        return true;
    }

    private static void warnIfMisplaced(Object message) {
        boolean request =
                message instanceof ByteBuf || message.getClass().getName().endsWith("Http2HeadersFrame");
        if (request && MISPLACEMENT_LOGGED.compareAndSet(false, true)) {
            LOG.error(
                    "LoadlineHandler protects nothing where it is: it got a {}. Add it after HttpServerCodec, or to"
                            + " each stream of an Http2MultiplexHandler.",
                    message.getClass().getSimpleName());
        }
    }

    private Inbox inbox() {
        return requireNonNull(inbox);
    }
}
