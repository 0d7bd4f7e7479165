package dev.loadline.examples.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class FetchTest {
    @Test
    void itOutlastsARefusalButNotItsDeadline() throws Exception {
        AtomicInteger arrivals = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/hang", exchange -> {});
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(arrivals.incrementAndGet() == 1 ? 503 : 200, 0);
            exchange.getResponseBody().write(("try " + arrivals).getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        URI url = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/");
        try {
            assertThat(Fetch.fetch(url, Duration.ofMinutes(1))).isEqualTo("try 2");
            assertThatThrownBy(() -> Fetch.fetch(url.resolve("/hang"), Duration.ofMillis(100)))
                    .isInstanceOf(HttpTimeoutException.class);
        } finally {
            server.stop(0);
        }
    }
}
