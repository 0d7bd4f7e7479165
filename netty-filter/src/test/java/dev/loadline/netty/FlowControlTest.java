package dev.loadline.netty;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.shedding.Gate;
import dev.loadline.testkit.VirtualTime;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpChunkedInput;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.stream.ChunkedStream;
import java.io.InputStream;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Leaks.class)
class FlowControlTest {
    private final VirtualTime time = new VirtualTime();
    private final Gate gate =
            Gate.builder().fixedLimit(1).queueSize(1).time(time, new Random(1)).build();
    private int reads;
    private final EmbeddedChannel channel = new EmbeddedChannel(
            new ChannelOutboundHandlerAdapter() {
                @Override
                public void read(ChannelHandlerContext ctx) {
                    reads++;
                }
            },
            new LoadlineHandler(gate));

    @AfterEach
    void close() {
        channel.finishAndReleaseAll();
    }

    private Permit occupy() {
        return (Permit) gate.admit(RequestContext.of(Priority.NORMAL));
    }

    private static HttpRequest head() {
        return new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, "/");
    }

    private HttpContent chunk(int bytes) {
        return new DefaultHttpContent(channel.alloc().buffer().writeZero(bytes));
    }

    @Test
    void stopsReadingWhileARequestWaitsAndReplaysItInOrder() {
        Permit busy = occupy();
        List<Object> parts = List.of(head(), chunk(1), chunk(2), chunk(40_000));
        channel.writeInbound(parts.toArray());
        reads = 0;
        channel.read();
        channel.config().setAutoRead(true);
        channel.pipeline().fireChannelReadComplete();
        assertThat(reads).isZero();
        assertThat(channel.config().isAutoRead()).isFalse();
        assertThat(channel.inboundMessages()).isEmpty();

        busy.release(Outcome.SUCCESS);
        channel.runPendingTasks();
        assertThat(channel.inboundMessages()).containsExactlyElementsOf(parts);
        assertThat(channel.config().isAutoRead()).isTrue();
    }

    @Test
    void theQueueTimeoutFreesTheBuffersOfAPeerWhoLeftUnseen() {
        occupy();
        HttpContent held = chunk(100_000);
        channel.writeInbound(head(), held);
        time.advance(ofSeconds(1));
        channel.runPendingTasks();
        assertThat(held.refCnt()).isZero();
        assertThat(gate.snapshot().waiting()).isZero();
        channel.advanceTimeBy(2, TimeUnit.SECONDS);
        channel.runPendingTasks();
        assertThat(channel.isOpen()).as("a refused body that never ends").isFalse();
    }

    @Test
    void aPeerThatDoesNotReadGetsNoMoreResponses() {
        channel.unsafe().outboundBuffer().setUserDefinedWritability(1, false);
        channel.writeInbound(head(), LastHttpContent.EMPTY_LAST_CONTENT);
        assertThat(channel.config().isAutoRead()).isFalse();
        assertThat(gate.snapshot().inFlight()).isZero();

        channel.unsafe().outboundBuffer().setUserDefinedWritability(1, true);
        channel.runPendingTasks();
        assertThat(channel.inboundMessages()).hasSize(2);
    }

    @Test
    void whatIsHeldHasABound() {
        occupy();
        channel.writeInbound(head());
        for (int i = 0; i < 17; i++) {
            channel.pipeline().fireChannelRead(chunk(1 << 20));
        }
        assertThat(channel.isOpen()).isFalse();
        assertThat(gate.snapshot().waiting()).isZero();
    }

    @Test
    void aHandlerThatReadsByHandIsNotStalledByARefusal() {
        occupy();
        gate.admit(RequestContext.of(Priority.NORMAL));
        channel.config().setAutoRead(false);
        channel.read();
        reads = 0;
        channel.writeInbound(head(), LastHttpContent.EMPTY_LAST_CONTENT);
        assertThat(channel.outboundMessages()).hasSize(1);
        assertThat(reads).isEqualTo(1);
        assertThat(channel.config().isAutoRead()).isFalse();
    }

    @Test
    void aGrantThatRacesWithTheCloseIsReturned() {
        Permit busy = occupy();
        channel.writeInbound(head(), LastHttpContent.EMPTY_LAST_CONTENT);
        busy.release(Outcome.SUCCESS);
        channel.pipeline().fireChannelInactive();
        channel.runPendingTasks();
        assertThat(channel.inboundMessages()).isEmpty();
        assertThat(gate.snapshot().inFlight()).isZero();
    }

    @Test
    void aHandlerCanStopReadingThoughItsRequestHadToWait() {
        channel.pipeline().addLast(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext ctx, Object message) {
                ctx.channel().config().setAutoRead(false);
                ctx.fireChannelRead(message);
            }
        });
        Permit busy = occupy();
        channel.writeInbound(head(), chunk(1));
        busy.release(Outcome.SUCCESS);
        channel.runPendingTasks();
        assertThat(channel.inboundMessages()).hasSize(2);
        assertThat(channel.config().isAutoRead()).isFalse();
    }

    @Test
    void anEventStreamWrittenAsOneInputCountsUntilItIsWritten() {
        channel.writeInbound(head(), LastHttpContent.EMPTY_LAST_CONTENT);
        HttpResponse response = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
        response.headers().set("Content-Type", "text/event-stream");
        channel.write(response);
        channel.write(new HttpChunkedInput(new ChunkedStream(InputStream.nullInputStream())));
        assertThat(gate.snapshot().openStreams()).isEqualTo(1);
        channel.flush();
        assertThat(gate.snapshot().openStreams()).isZero();
    }

    @Test
    void loopLagIsThisPassSoFarAndHalfOfTheLastUnlessTheLoopIdled() {
        LoopLag lag = new LoopLag();
        assertThat(lag.onRequest(task -> {}, 1000)).isZero();
        assertThat(lag.onRequest(task -> {}, 1060)).isEqualTo(60);
        lag.onPassEnd(1100);
        assertThat(lag.onRequest(task -> {}, 1100)).isEqualTo(50);
        lag.onPassEnd(1200);
        assertThat(lag.onRequest(task -> {}, 2000)).isZero();
    }
}
