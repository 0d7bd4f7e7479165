package dev.loadline.nettyclient;

import dev.loadline.retry.Attempt;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.pool.ChannelPool;
import io.netty.handler.codec.PrematureChannelClosureException;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedChannelException;

/** One attempt on a leased channel. Its state belongs to the channel's event loop. */
final class Exchange extends ChannelInboundHandlerAdapter {
    private final Attempt<FullHttpResponse> attempt;
    private final ChannelPool pool;
    private final Channel channel;
    private boolean sent;
    private boolean keepAlive = true;
    private boolean ended;

    Exchange(Attempt<FullHttpResponse> attempt, ChannelPool pool, Channel channel) {
        this.attempt = attempt;
        this.pool = pool;
        this.channel = channel;
    }

    void start(InetSocketAddress server, FullHttpRequest request) {
        attempt.onCancel(() -> channel.eventLoop().execute(() -> end(!sent)));
        channel.eventLoop().execute(() -> {
            if (ended) {
                return;
            }
            if (!channel.isActive()) {
                fail(new ClosedChannelException());
                return;
            }
            sent = true;
            keepAlive = HttpUtil.isKeepAlive(request);
            attempt.onSend(server.getHostString(), server.getPort()).forEach(request.headers()::set);
            channel.pipeline().addLast(this);
            channel.writeAndFlush(request).addListener(written -> {
                if (!written.isSuccess()) {
                    fail(written.cause());
                }
            });
        });
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        if (!(message instanceof FullHttpResponse response)) {
            ReferenceCountUtil.release(message);
            fail(new IllegalStateException(
                    "The pool's pipeline must end in an HttpClientCodec and an HttpObjectAggregator"));
        } else if (response.decoderResult().isFailure()) {
            response.release();
            fail(new IOException(response.decoderResult().cause()));
        } else if (response.status().codeClass() == HttpStatusClass.INFORMATIONAL) {
            response.release();
        } else {
            end(keepAlive && HttpUtil.isKeepAlive(response));
            if (!attempt.respond(response, response.status().code(), response.headers()::getAll)) {
                response.release();
            }
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
        fail(new ClosedChannelException());
        ctx.fireChannelInactive();
    }

    /** The codec reports a connection that closed too early with an exception of its own. */
    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
        fail(cause instanceof PrematureChannelClosureException ? new IOException(cause) : cause);
    }

    private void fail(Throwable cause) {
        end(false);
        attempt.fail(cause);
    }

    private void end(boolean reusable) {
        if (ended) {
            return;
        }
        ended = true;
        if (channel.pipeline().context(this) != null) {
            channel.pipeline().remove(this);
        }
        if (reusable) {
            pool.release(channel);
        } else {
            channel.close().addListener(closed -> pool.release(channel));
        }
    }
}
