package dev.loadline.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.retry.Caller;
import dev.loadline.retry.Destination;
import dev.loadline.retry.LoadlineHttpClient;
import dev.loadline.testkit.VirtualTime;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RouterTest {
    private final VirtualTime time = new VirtualTime();
    private final List<Server> servers = Traffic.servers(4);
    private final Random random = new Random(1);
    private final String owner = servers.get(0).address();
    private final List<String> asked = new ArrayList<>();

    private Destination to(boolean exclusive, int... owners) {
        Router router = new Router(new Table(1, exclusive, servers, List.of(new Table.Slice(0, owners, 1))), time);
        return Caller.builder()
                .time(time, new Random(1))
                .destination("cache", to -> to.replicas(router).hedge(true))
                .build()
                .to("cache");
    }

    /** The servers answer with their address within 10 ms, all but the owner. */
    private CompletableFuture<String> call(
            Destination destination, String key, Supplier<CompletableFuture<String>> ownerAnswers) {
        return destination.callOnAsync(key, server -> {
            asked.add(server);
            return server.equals(owner) && ownerAnswers != null ? ownerAnswers.get() : later(server, 10);
        });
    }

    private CompletableFuture<String> later(String answer, int millis) {
        CompletableFuture<String> future = new CompletableFuture<>();
        time.schedule(millis * 1_000_000L - random.nextInt(5_000_000), () -> future.complete(answer));
        return future;
    }

    /** One call every 10 ms. Returns how many succeeded. */
    private long stream(
            Destination destination, String key, int calls, Supplier<CompletableFuture<String>> ownerAnswers) {
        asked.clear();
        List<CompletableFuture<String>> results = new ArrayList<>();
        for (int i = 0; i < calls; i++) {
            results.add(call(destination, key, ownerAnswers));
            time.advance(Duration.ofMillis(10));
        }
        time.advance(Duration.ofSeconds(1));
        return results.stream()
                .filter(result -> result.isDone() && !result.isCompletedExceptionally())
                .count();
    }

    private static CompletableFuture<String> refusal() {
        return CompletableFuture.failedFuture(
                new RejectedException(new Rejection(Reason.QUEUE_FULL, Duration.ofSeconds(5))));
    }

    @Test
    void aSheddingOwnerIsSteeredAroundToOneStandInAndThenUsedAgain() {
        Destination cache = to(false, 0);
        assertThat(stream(cache, "key", 100, RouterTest::refusal)).isEqualTo(100);
        assertThat(Collections.frequency(asked, owner)).isBetween(5, 11);
        assertThat(Set.copyOf(asked)).hasSize(2);
        stream(cache, "key", 10, null);
        assertThat(asked).containsOnly(owner);
    }

    @Test
    void aDeadOwnerCostsOneRetryASecond() {
        assertThat(stream(to(false, 0), "key", 1000, () -> CompletableFuture.failedFuture(new ConnectException())))
                .isEqualTo(1000);
        assertThat(Collections.frequency(asked, owner)).isBetween(5, 11);
    }

    @Test
    void aFailingServerOpensItsOwnBreakerOnly() {
        Destination cache = to(false, 0, 1);
        stream(cache, "key", 100, () -> CompletableFuture.failedFuture(new IOException()));
        assertThat(stream(cache, "key", 100, () -> CompletableFuture.failedFuture(new IOException())))
                .isEqualTo(100);
        assertThat(asked).containsOnly(servers.get(1).address());
    }

    @Test
    void aFrozenOwnerIsHedgedAndThenLeftAlone() {
        Destination cache = to(false, 0).repeatable();
        stream(cache, "key", 500, null);
        assertThat(stream(cache, "key", 1000, CompletableFuture::new)).isEqualTo(1000);
        assertThat(Collections.frequency(asked, owner)).isBetween(5, 25);
    }

    @Test
    void anExclusiveKeyGoesToItsOwnerOrNowhere() {
        Destination cache = to(true, 0);
        CompletableFuture<String> call = call(cache, "key", RouterTest::refusal);
        time.advance(Duration.ofSeconds(4));
        assertThat(asked).hasSize(1);
        time.advance(Duration.ofSeconds(20));
        assertThat(call).isCompletedExceptionally();
        assertThat(asked).containsExactly(owner, owner, owner);
    }

    @Test
    void withoutAKeyTheLessBusyServerIsPicked() {
        stream(to(false, 0), null, 1000, () -> later(owner, 5000));
        assertThat(Set.copyOf(asked)).hasSize(4);
        assertThat(Collections.frequency(asked, owner)).isLessThan(30);
    }

    @Test
    void whatIsMissingIsNamed() {
        try (Router router = Router.of(Coordination.inProcess())) {
            Caller caller = Caller.builder()
                    .destination("cache", to -> to.replicas(router))
                    .build();
            assertThatThrownBy(() -> caller.to("cache").callOn("key", server -> server))
                    .hasMessage("NO_SERVER");
            assertThatThrownBy(() -> caller.to("cache").call(() -> "")).hasMessageContaining("use callOn");
            assertThatThrownBy(() -> caller.to("other").callOn("key", server -> server))
                    .hasMessageContaining("other has no replicas");
        }
        assertThatThrownBy(() -> Router.ofServers("http://a:1")).hasMessageContaining("host:port");
    }

    @ParameterizedTest
    @ValueSource(ints = {421, 503})
    void overHttpARefusedPostGoesToAnotherServerAtOnce(int status) throws Exception {
        List<String> seen = new CopyOnWriteArrayList<>();
        List<HttpServer> pair = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
            server.createContext("/", exchange -> {
                seen.add("127.0.0.1:" + exchange.getLocalAddress().getPort() + exchange.getRequestURI());
                exchange.getResponseHeaders()
                        .putAll(Map.of("Loadline-Rejected", List.of("QUEUE_FULL"), "Retry-After", List.of("3600")));
                exchange.sendResponseHeaders(seen.size() == 1 ? status : 204, -1);
                exchange.close();
            });
            server.start();
            pair.add(server);
        }
        try {
            Router router = Router.ofServers(pair.stream()
                    .map(server -> "127.0.0.1:" + server.getAddress().getPort())
                    .toArray(String[]::new));
            String first = router.serverFor("k");
            HttpClient http = LoadlineHttpClient.wrap(
                    HttpClient.newHttpClient(),
                    Caller.builder()
                            .destination("cache", to -> to.replicas(router))
                            .build());
            HttpRequest request = HttpRequest.newBuilder(URI.create("http://cache/a%20b?c=%26"))
                    .header("Loadline-Key", "k")
                    .POST(HttpRequest.BodyPublishers.noBody())
                    .build();
            assertThat(http.send(request, HttpResponse.BodyHandlers.discarding())
                            .statusCode())
                    .isEqualTo(204);
            assertThat(seen).hasSize(2).doesNotHaveDuplicates().startsWith(first + "/a%20b?c=%26");
        } finally {
            pair.forEach(server -> server.stop(0));
        }
    }
}
