package dev.loadline.okhttp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.retry.Caller;
import dev.loadline.testkit.ClientContract;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import okhttp3.Call;
import okhttp3.Callback;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class OkHttpTest {
    static ClientContract.Client client(OkHttpClient http, Caller caller, boolean blocking) {
        return new ClientContract.Client() {
            @Override
            public ClientContract.Response send(ClientContract.Request request) throws Exception {
                Request.Builder builder = new Request.Builder()
                        .url(request.uri().toString())
                        .method(
                                request.method(),
                                request.body().isEmpty() ? null : RequestBody.create(request.body(), null));
                request.headers().forEach(builder::header);
                Call call = http.newCall(builder.build());
                request.onStart().accept(call::cancel);
                try (Response response =
                        blocking ? call.execute() : enqueue(call).get()) {
                    return new ClientContract.Response(
                            response.code(),
                            response.header("Retry-After"),
                            response.body().string());
                }
            }

            @Override
            public int held() {
                return http.connectionPool().connectionCount()
                        - http.connectionPool().idleConnectionCount()
                        + caller.to("server").snapshot().inFlight();
            }

            @Override
            public void close() {
                http.dispatcher().executorService().shutdown();
                http.connectionPool().evictAll();
            }
        };
    }

    private static Future<Response> enqueue(Call call) {
        CompletableFuture<Response> future = new CompletableFuture<>();
        call.enqueue(new Callback() {
            @Override
            public void onResponse(Call call, Response response) {
                future.complete(response);
            }

            @Override
            public void onFailure(Call call, IOException failure) {
                future.completeExceptionally(failure);
            }
        });
        return future;
    }

    private static ClientContract.Client wrapped(Map<String, String> settings, boolean blocking) {
        Caller caller = Caller.builder().settings(settings).build();
        return client(LoadlineOkHttp.wrap(new OkHttpClient(), caller), caller, blocking);
    }

    @Test
    void aPostSurvivesAConnectionThatTheServerClosedWhileIdle() throws Exception {
        var server = new com.github.tomakehurst.wiremock.WireMockServer(
                com.github.tomakehurst.wiremock.core.WireMockConfiguration.options()
                        .bindAddress("127.0.0.1")
                        .dynamicPort()
                        .jettyIdleTimeout(300L));
        server.start();
        ClientContract.Client client = wrapped(Map.of("clients.default.attempts", "1"), true);
        try {
            var post = new ClientContract.Request(
                    "POST", URI.create("http://127.0.0.1:" + server.port()), Map.of(), "payload", cancel -> {});
            for (int pauseMillis : new int[] {100, 1000, 0}) {
                assertThat(client.send(post).status()).isEqualTo(404);
                Thread.sleep(pauseMillis);
            }
            assertThat(server.getAllServeEvents()).hasSize(3);
        } finally {
            client.close();
            server.stop();
        }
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
}
