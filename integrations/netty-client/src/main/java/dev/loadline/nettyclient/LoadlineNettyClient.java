package dev.loadline.nettyclient;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Headers;
import dev.loadline.core.RejectedException;
import dev.loadline.retry.Caller;
import dev.loadline.retry.Repeat;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.pool.ChannelPool;
import io.netty.channel.pool.ChannelPoolMap;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;

/**
 * Sends whole requests on your channel pools. Their pipelines must end in an {@code HttpClientCodec} and an {@code
 * HttpObjectAggregator}. It follows no redirects. Thread-safe, and it never blocks.
 */
public final class LoadlineNettyClient {
    private final ChannelPoolMap<InetSocketAddress, ? extends ChannelPool> pools;
    private final Caller caller;

    public LoadlineNettyClient(ChannelPoolMap<InetSocketAddress, ? extends ChannelPool> pools, Caller caller) {
        this.pools = requireNonNull(pools);
        this.caller = requireNonNull(caller);
    }

    /**
     * Releases the request; the response is yours to release. The future fails with {@link RejectedException}, {@link
     * DeadlineExceededException}, or what the last attempt failed with.
     */
    public CompletableFuture<FullHttpResponse> send(InetSocketAddress server, FullHttpRequest request) {
        // On the heap, so that attempts need no reference count between them.
        byte[] body = ByteBufUtil.getBytes(request.content());
        FullHttpRequest head = request.replace(Unpooled.EMPTY_BUFFER);
        request.release();
        Repeat repeat = Repeat.of(head.method().name(), head.headers().get(Headers.REPEATABLE), Repeat.FREELY);
        head.headers().remove(Headers.REPEATABLE);
        if (!head.headers().contains(HttpHeaderNames.HOST)) {
            head.headers()
                    .set(HttpHeaderNames.HOST, NetUtil.toSocketAddressString(server.getHostString(), server.getPort()));
        }
        if (body.length > 0 && !HttpUtil.isTransferEncodingChunked(head)) {
            HttpUtil.setContentLength(head, body.length);
        }
        return caller.toHost(server.getHostString(), server.getPort())
                .<FullHttpResponse>prepare(repeat, attempt -> {
                    ChannelPool pool = pools.get(server);
                    // Never cancelled: FixedChannelPool would lose the channel.
                    pool.acquire().addListener(acquired -> {
                        if (acquired.isSuccess()) {
                            new Exchange(attempt, pool, (Channel) acquired.getNow())
                                    .start(server, head.replace(Unpooled.wrappedBuffer(body)));
                        } else {
                            attempt.fail(acquired.cause());
                        }
                    });
                })
                .start();
    }
}
