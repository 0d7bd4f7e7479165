package dev.loadline.retry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loadline.testkit.ClientContract;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class JdkClientTest {
    static HttpClient bare(HttpClient.Redirect redirect) {
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .followRedirects(redirect)
                .build();
    }

    /** The blocking form streams the body, and the other buffers it. */
    static ClientContract.Client client(HttpClient http, Caller caller, boolean blocking) {
        return new ClientContract.Client() {
            @Override
            public ClientContract.Response send(ClientContract.Request request) throws Exception {
                HttpRequest.Builder builder = HttpRequest.newBuilder(request.uri())
                        .method(request.method(), HttpRequest.BodyPublishers.ofString(request.body()));
                request.headers().forEach(builder::header);
                if (blocking) {
                    request.onStart().accept(Thread.currentThread()::interrupt);
                    HttpResponse<InputStream> response =
                            http.send(builder.build(), HttpResponse.BodyHandlers.ofInputStream());
                    try (InputStream body = response.body()) {
                        return plain(response, new String(body.readAllBytes(), UTF_8));
                    }
                }
                CompletableFuture<HttpResponse<String>> response =
                        http.sendAsync(builder.build(), HttpResponse.BodyHandlers.ofString());
                request.onStart().accept(() -> response.cancel(true));
                return plain(response.get(), response.get().body());
            }

            @Override
            public int held() {
                return caller.to("server").snapshot().inFlight();
            }

            @Override
            public void close() throws Exception {
                if (http instanceof AutoCloseable closeable) {
                    closeable.close();
                }
            }
        };
    }

    private static ClientContract.Response plain(HttpResponse<?> response, String body) {
        return new ClientContract.Response(
                response.statusCode(),
                response.headers().firstValue("Retry-After").orElse(null),
                body);
    }

    private static ClientContract.Client wrapped(Map<String, String> settings, boolean blocking) {
        Caller caller = Caller.builder().settings(settings).build();

        return client(LoadlineHttpClient.wrap(bare(HttpClient.Redirect.NORMAL), caller), caller, blocking);
    }

    @Nested
    class Blocking extends ClientContract {
        @Override
        protected Client open(Map<String, String> settings) {
            return wrapped(settings, true);
        }
    }

    @Nested
    class Async extends ClientContract {
        @Override
        protected Client open(Map<String, String> settings) {
            return wrapped(settings, false);
        }
    }

    @Test
    void shuttingDownLetsACallFinishItsRetries() throws Exception {
        var server =
                com.sun.net.httpserver.HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        AtomicInteger tries = new AtomicInteger();
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(tries.incrementAndGet() < 3 ? 500 : 200, -1);
            exchange.close();
        });
        LoadlineHttpClient http = (LoadlineHttpClient) LoadlineHttpClient.wrap(
                bare(HttpClient.Redirect.NEVER), Caller.builder().build());
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create("http://127.0.0.1:" + server.getAddress().getPort()))
                .build();
        var response = http.sendAsync(request, HttpResponse.BodyHandlers.discarding());
        http.shutdown();
        assertThat(http.sendAsync(request, HttpResponse.BodyHandlers.discarding()))
                .isCompletedExceptionally();
        server.start();
        try {
            assertThat(response.get().statusCode()).isEqualTo(200);
        } finally {
            server.stop(0);
        }
    }

    @Test
    void aRequestsOwnTimeoutIsItsCallersDeadline() throws Exception {
        Caller caller = Caller.builder().build();
        HttpClient http = LoadlineHttpClient.wrap(HttpClient.newHttpClient(), caller);
        try (ServerSocket silent = new ServerSocket(0, 100, InetAddress.getLoopbackAddress())) {
            HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + silent.getLocalPort()))
                    .timeout(Duration.ofMillis(5))
                    .build();
            for (int i = 0; i < 30; i++) {
                assertThatThrownBy(() -> http.send(request, HttpResponse.BodyHandlers.discarding()))
                        .isInstanceOf(HttpTimeoutException.class);
            }
        }
    }
}
