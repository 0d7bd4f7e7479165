package dev.loadline.apache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loadline.core.DeadlineExceededException;
import dev.loadline.retry.Caller;
import dev.loadline.retry.CallerListener;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.async.methods.SimpleRequestBuilder;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManagerBuilder;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.util.Timeout;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The pool's one connection is taken, so a call times out without ever reaching the destination. */
class FullPoolTest implements CallerListener {
    @AutoClose
    private final ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());

    private final HttpHost host = new HttpHost("127.0.0.1", server.getLocalPort());
    private final CompletableFuture<Result> result = new CompletableFuture<>();
    private final Caller caller = Caller.builder()
            .settings(Map.of("clients.default.timeout", "300ms"))
            .build();

    FullPoolTest() throws IOException {
        caller.addListener(this);
    }

    @Override
    public void onAttempt(String destination, Kind kind, Result ended, long nanos) {
        result.complete(ended);
    }

    @Test
    void classicBlamesNobody() throws Exception {
        var pool = PoolingHttpClientConnectionManagerBuilder.create()
                .setMaxConnPerRoute(1)
                .build();
        try (var http = LoadlineApache.wrap(HttpClients.custom().setConnectionManager(pool), caller)
                .build()) {
            pool.lease("taken", new HttpRoute(host), null).get(Timeout.ofMinutes(1));
            assertThatThrownBy(() -> http.execute(new HttpGet(host.toURI()), response -> ""))
                    .hasRootCauseInstanceOf(DeadlineExceededException.class);
            assertThat(result.get()).isEqualTo(Result.IGNORED);
        }
    }

    @Test
    void asyncBlamesNobody() throws Exception {
        var pool = PoolingAsyncClientConnectionManagerBuilder.create()
                .setMaxConnPerRoute(1)
                .build();
        try (var http = LoadlineApache.wrap(HttpAsyncClients.custom().setConnectionManager(pool), caller)
                .build()) {
            http.start();
            pool.lease("taken", new HttpRoute(host), null, Timeout.ofMinutes(1), null)
                    .get();
            assertThatThrownBy(() -> http.execute(
                                    SimpleRequestBuilder.get(host.toURI()).build(), null)
                            .get())
                    .hasRootCauseInstanceOf(DeadlineExceededException.class);
            assertThat(result.get()).isEqualTo(Result.IGNORED);
        }
    }
}
