package dev.loadline.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufHolder;
import io.netty.channel.ChannelHandlerContext;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Messages that were decoded but may not go on yet, and the pause in reading that keeps them few.
 *
 * <p>While paused, it still reads until a small allowance is used up. Otherwise a client that left could not be
 * noticed, since that takes a read.
 */
final class Inbox {
    private static final int ALLOWANCE_BYTES = 32 * 1024;
    private static final int ALLOWANCE_MESSAGES = 16;

    /** A pause does not stop bytes already read, nor epoll from draining a closed socket. This is far beyond both. */
    private static final int MOST_BYTES = 16 * 1024 * 1024;

    private static final int MOST_MESSAGES = 65_536;

    private final ChannelHandlerContext ctx;
    private final Queue<Object> messages = new ArrayDeque<>();
    private long bytes;
    private boolean paused;
    private boolean autoReadWanted;

    /** A later handler has called {@code read()}, and has had nothing since. */
    private boolean readWanted;

    Inbox(ChannelHandlerContext ctx) {
        this.ctx = ctx;
    }

    void add(Object message) {
        messages.add(message);
        bytes += size(message);
    }

    @Nullable
    Object peek() {
        return messages.peek();
    }

    void forward() {
        // While paused, the handler could not turn reading off, since it would be off already.
        setPaused(false);
        readWanted = false;
        ctx.fireChannelRead(take());
    }

    void discard() {
        ReferenceCountUtil.release(take());
    }

    void discardAll() {
        while (!messages.isEmpty()) {
            discard();
        }
    }

    boolean isOverflowing() {
        return holdsMoreThan(MOST_BYTES, MOST_MESSAGES);
    }

    /** Pauses while anything is held, and otherwise restores reading as the application had it. */
    void updatePause() {
        setPaused(!messages.isEmpty());
    }

    private void setPaused(boolean pause) {
        if (pause == paused) {
            return;
        }
        paused = pause;
        if (pause) {
            autoReadWanted = ctx.channel().config().isAutoRead();
            ctx.channel().config().setAutoRead(false);
        } else if (autoReadWanted) {
            ctx.channel().config().setAutoRead(true);
        }
    }

    /** A later handler calls {@code read()}, perhaps by turning auto-read on. */
    void onReadRequest() {
        readWanted = true;
        if (!paused) {
            ctx.read();
        } else if (ctx.channel().config().isAutoRead()) {
            autoReadWanted = true;
            ctx.channel().config().setAutoRead(false);
        }
    }

    /** Reads on if nobody else will: within the allowance, or for a handler whose read brought only refused requests. */
    void readIfDue() {
        if (paused
                ? !holdsMoreThan(ALLOWANCE_BYTES, ALLOWANCE_MESSAGES)
                : readWanted && !ctx.channel().config().isAutoRead()) {
            ctx.read();
        }
    }

    /** The first message is not counted: an aggregator may have made it large, and has its own bound. */
    private boolean holdsMoreThan(int mostBytes, int mostMessages) {
        return !messages.isEmpty() && (bytes - size(messages.element()) > mostBytes || messages.size() > mostMessages);
    }

    private Object take() {
        Object message = messages.remove();
        bytes -= size(message);
        return message;
    }

    private static int size(Object message) {
        if (message instanceof ByteBufHolder holder) {
            return holder.content().readableBytes();
        }
        return message instanceof ByteBuf buffer ? buffer.readableBytes() : 0;
    }
}
