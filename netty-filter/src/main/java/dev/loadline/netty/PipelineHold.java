package dev.loadline.netty;

import io.netty.channel.ChannelHandlerAdapter;
import io.netty.channel.ChannelHandlerContext;
import io.netty.util.concurrent.AbstractEventExecutor;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a closed channel's pipeline standing until the handler has answered. Netty dismantles it right after the close,
 * and a late response then passes no handler, so we could not tell when abandoned work ends, and every client that gave
 * up would cost a slot for the whole grace period.
 *
 * <p>Before dismantling, Netty lets each handler's executor work off its tasks. This is the executor of one idle
 * handler at the pipeline's end, and it runs nothing until {@link #end()}. Used only on the channel's event loop.
 */
final class PipelineHold extends AbstractEventExecutor {
    private final EventExecutor loop;
    private final Queue<Runnable> held = new ConcurrentLinkedQueue<>();
    private volatile boolean ended;

    private PipelineHold(EventExecutor loop) {
        this.loop = loop;
    }

    static PipelineHold begin(ChannelHandlerContext ctx) {
        PipelineHold hold = new PipelineHold(ctx.executor());
        ctx.pipeline().addLast(hold, new ChannelHandlerAdapter() {});
        return hold;
    }

    void end() {
        ended = true;
        for (Runnable task = held.poll(); task != null; task = held.poll()) {
            loop.execute(task);
        }
    }

    @Override
    public void execute(Runnable task) {
        held.add(task);
        if (ended) {
            end();
        }
    }

    @Override
    public boolean inEventLoop(Thread thread) {
        return ended && loop.inEventLoop(thread);
    }

    @Override
    public boolean isShuttingDown() {
        return loop.isShuttingDown();
    }

    @Override
    public boolean isShutdown() {
        return loop.isShutdown();
    }

    @Override
    public boolean isTerminated() {
        return loop.isTerminated();
    }

    @Override
    public Future<?> terminationFuture() {
        return loop.terminationFuture();
    }

    @Override
    public Future<?> shutdownGracefully(long quietPeriod, long timeout, TimeUnit unit) {
        return terminationFuture();
    }

    @Override
    @Deprecated
    @SuppressWarnings("InlineMeSuggester")
    public void shutdown() {}

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return loop.awaitTermination(timeout, unit);
    }
}
