package dev.loadline.apache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.loadline.retry.Caller;
import dev.loadline.testkit.ClientContract;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.hc.client5.http.async.methods.SimpleHttpResponse;
import org.apache.hc.client5.http.async.methods.SimpleRequestBuilder;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.async.HttpAsyncClients;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.nio.PoolingAsyncClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.io.CloseMode;
import org.junit.jupiter.api.Nested;

class ApacheTest {
    static ClientContract.Client classic(Caller caller, boolean wrapped) {
        var pool = PoolingHttpClientConnectionManagerBuilder.create()
                .setMaxConnPerRoute(2)
                .build();
        var builder = HttpClients.custom().setConnectionManager(pool);
        var http = (wrapped ? LoadlineApache.wrap(builder, caller) : builder).build();
        return new ClientContract.Client() {
            @Override
            public ClientContract.Response send(ClientContract.Request request) throws Exception {
                var message = new HttpUriRequestBase(request.method(), request.uri());
                request.headers().forEach(message::addHeader);
                message.setEntity(request.body().isEmpty() ? null : new StringEntity(request.body()));
                request.onStart().accept(message::cancel);
                return http.execute(
                        message, response -> plain(response, EntityUtils.toByteArray(response.getEntity())));
            }

            @Override
            public int held() {
                return pool.getTotalStats().getLeased()
                        + caller.to("server").snapshot().inFlight();
            }

            @Override
            public void close() {
                http.close(CloseMode.GRACEFUL);
            }
        };
    }

    static ClientContract.Client async(Caller caller, boolean wrapped) {
        var pool = PoolingAsyncClientConnectionManagerBuilder.create()
                .setMaxConnPerRoute(2)
                .build();
        var builder = HttpAsyncClients.custom().setConnectionManager(pool);
        var http = (wrapped ? LoadlineApache.wrap(builder, caller) : builder).build();
        http.start();
        return new ClientContract.Client() {
            @Override
            public ClientContract.Response send(ClientContract.Request request) throws Exception {
                var message = SimpleRequestBuilder.create(request.method()).setUri(request.uri());
                request.headers().forEach(message::addHeader);
                if (!request.body().isEmpty()) {
                    message.setBody(request.body(), ContentType.TEXT_PLAIN);
                }
                Future<SimpleHttpResponse> response = http.execute(message.build(), null);
                request.onStart().accept(() -> response.cancel(true));
                return plain(response.get(), requireNonNullElse(response.get().getBodyBytes(), new byte[0]));
            }

            @Override
            public int held() {
                return pool.getTotalStats().getLeased()
                        + caller.to("server").snapshot().inFlight();
            }

            @Override
            public void close() {
                http.close(CloseMode.GRACEFUL);
            }
        };
    }

    private static ClientContract.Response plain(HttpResponse response, byte[] body) {
        var retryAfter = response.getFirstHeader("Retry-After");
        return new ClientContract.Response(
                response.getCode(), retryAfter == null ? null : retryAfter.getValue(), new String(body, UTF_8));
    }

    @Nested
    class Classic extends ClientContract {
        @Override
        protected Client open(Map<String, String> settings) {
            return classic(Caller.builder().settings(settings).build(), true);
        }
    }

    @Nested
    class Async extends ClientContract {
        @Override
        protected Client open(Map<String, String> settings) {
            return async(Caller.builder().settings(settings).build(), true);
        }
    }
}
