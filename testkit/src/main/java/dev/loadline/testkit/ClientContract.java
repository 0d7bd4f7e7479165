package dev.loadline.testkit;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.equalTo;
import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.status;
import static com.github.tomakehurst.wiremock.client.WireMock.urlEqualTo;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.client.ResponseDefinitionBuilder;
import com.github.tomakehurst.wiremock.core.WireMockConfiguration;
import com.github.tomakehurst.wiremock.http.Fault;
import com.github.tomakehurst.wiremock.verification.LoggedRequest;
import dev.loadline.core.Deadline;
import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Headers;
import dev.loadline.core.Priority;
import dev.loadline.core.RejectedException;
import dev.loadline.core.RequestContext;
import dev.loadline.core.RetryMark;
import dev.loadline.core.internal.Causes;
import dev.loadline.core.internal.DaemonThreads;
import dev.loadline.core.internal.Durations;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What every client wrapper must do, as a server sees it. Slow answers take a minute, so that no test depends on speed. */
public abstract class ClientContract {
    private static final int MINUTE = 60_000;

    private final WireMockServer server = newServer();
    private final WireMockServer stranger = newServer();
    private @Nullable Client client;
    private RequestContext context = RequestContext.of(Priority.NORMAL).withRetryMark(new RetryMark());

    /** {@code onStart} takes the library's own way to cancel the request. */
    public record Request(
            String method, URI uri, Map<String, String> headers, String body, Consumer<Runnable> onStart) {}

    public record Response(int status, @Nullable String retryAfter, String body) {}

    /** A wrapped client with at most two connections, if it can limit them. It follows redirects, if it can. */
    public interface Client {
        /** Reads the whole body. */
        Response send(Request request) throws Exception;

        /** The connections that are leased, and the slots that are held in the limit of the destination {@code server}. */
        int held();

        void close() throws Exception;
    }

    protected abstract Client open(Map<String, String> settings) throws Exception;

    protected boolean followsRedirects() {
        return true;
    }

    /** False for a wrapper above a client that follows redirects out of its sight. It never knows that a POST did not run. */
    protected boolean seesRedirects() {
        return true;
    }

    /** False if the library has no way to cancel a request. */
    protected boolean canBeCancelled() {
        return true;
    }

    private static WireMockServer newServer() {
        return new WireMockServer(WireMockConfiguration.options()
                .bindAddress("127.0.0.1")
                .dynamicPort()
                .http2PlainDisabled(true)
                .gzipDisabled(true)
                .containerThreads(100));
    }

    private void start(String... settings) throws Exception {
        server.start();
        Map<String, String> all = new HashMap<>(Map.of(
                "client.propagate-to",
                "127.0.0.1:" + server.port(),
                "clients.server.hosts",
                "127.0.0.1:" + server.port(),
                "clients.server.limit",
                "adaptive"));
        Stream.of(settings).map(setting -> setting.split("=", 2)).forEach(pair -> all.put(pair[0], pair[1]));
        client = open(all);
    }

    @AfterEach
    final void endsWithNothingHeld() throws Exception {
        try {
            if (client != null) {
                try {
                    await(() -> requireNonNull(client).held() == 0);
                } finally {
                    client.close();
                }
            }
        } finally {
            server.stop();
            stranger.stop();
        }
    }

    private static void await(Callable<Boolean> condition) {
        Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(ofMillis(5))
                .atMost(ofSeconds(20))
                .until(condition);
    }

    private void stub(String path, ResponseDefinitionBuilder response) {
        server.stubFor(any(urlEqualTo(path)).willReturn(response));
    }

    private void stub(String path, ResponseDefinitionBuilder first, ResponseDefinitionBuilder later) {
        stub(path, later);
        server.stubFor(
                any(urlEqualTo(path)).withHeader(Headers.ATTEMPT, equalTo("1")).willReturn(first));
    }

    private static URI uri(int port, String path) {
        return URI.create("http://127.0.0.1:" + port + path);
    }

    private Response send(String method, URI uri, Map<String, String> headers, Consumer<Runnable> onStart)
            throws Exception {
        try (RequestContext.Scope scope = context.enter()) {
            return requireNonNull(client)
                    .send(new Request(method, uri, headers, method.equals("GET") ? "" : "payload", onStart));
        }
    }

    private Response send(String method, String path) throws Exception {
        return send(method, uri(server.port(), path), Map.of(), cancel -> {});
    }

    private List<LoggedRequest> arrivals(String path) {
        return server.getAllServeEvents().stream()
                .map(event -> event.getRequest())
                .filter(request -> request.getUrl().equals(path))
                .toList();
    }

    private void deadline(Duration timeout) {
        context = context.withDeadline(Deadline.after(timeout));
    }

    private void assertFails(String method, String path, Class<? extends Throwable> cause) {
        Throwable failure = catchThrowable(() -> send(method, path));
        assertThat(failure).isNotNull();
        assertThat(Causes.find(failure, cause)).as("a cause of %s", failure).isNotNull();
    }

    @Test
    void tellsOnlyListedHostsTheDeadlinePriorityAndAttempt() throws Exception {
        start();
        stranger.start();
        stub("/a", ok("hello"));
        context = context.withPriority(Priority.LOW);
        deadline(ofSeconds(50));
        assertThat(send("GET", "/a").body()).isEqualTo("hello");
        send("GET", uri(stranger.port(), "/"), Map.of(), cancel -> {});
        LoggedRequest seen = arrivals("/a").get(0);
        assertThat(seen.getHeader(Headers.PRIORITY)).isEqualTo("low");
        assertThat(seen.getHeader(Headers.ATTEMPT)).isEqualTo("1");
        assertThat(Durations.parse(seen.getHeader(Headers.TIMEOUT)).orElseThrow())
                .isBetween(ofSeconds(30), ofMillis(49_997));
        assertStrangerSawNoneOfOurHeaders();
        assertThat(context.retryMark().isSet()).isFalse();
    }

    @Test
    void outsideARequestTheServersRouteDecidesThePriority() throws Exception {
        start();
        stub("/a", ok("hello"));
        context = RequestContext.NONE;
        send("GET", "/a");
        // As inside another call.
        context = context.withRetryMark(RetryMark.NONE.forAttempt());
        send("GET", "/a");
        assertThat(arrivals("/a"))
                .hasSize(2)
                .allMatch(seen -> seen.containsHeader(Headers.TIMEOUT) && !seen.containsHeader(Headers.PRIORITY));
    }

    private void assertStrangerSawNoneOfOurHeaders() {
        assertThat(stranger.getAllServeEvents()).hasSize(1);
        assertThat(stranger.getAllServeEvents().get(0).getRequest().getAllHeaderKeys())
                .noneMatch(name -> name.matches("(?i)loadline.*"));
    }

    @Test
    void aRedirectIsCheckedAgain() throws Exception {
        start();
        stranger.start();
        stranger.stubFor(any(urlEqualTo("/c")).willReturn(ok("there")));
        stub("/a", status(302).withHeader("Location", "/b"));
        stub("/b", status(307).withHeader("Location", uri(stranger.port(), "/c").toString()));
        if (!followsRedirects()) {
            assertThat(send("GET", "/a").status()).isEqualTo(302);
            return;
        }
        assertThat(send("GET", "/a").body()).isEqualTo("there");
        assertThat(arrivals("/b").get(0).getHeader(Headers.PRIORITY)).isEqualTo("normal");
        if (seesRedirects()) {
            assertStrangerSawNoneOfOurHeaders();
        }

        stub("/order", status(303).withHeader("Location", "/receipt"));
        stub("/receipt", status(503).withHeader(Headers.REJECTED, "QUEUE_FULL"));
        assertThat(send("POST", "/order").status()).isEqualTo(503);
        assertThat(arrivals("/order"))
                .as("it ran, though what followed was refused")
                .hasSize(1);
    }

    @Test
    void retriesAGetAndReturnsTheLastResponseWhole() throws Exception {
        start();
        stub("/a", status(500).withBody("broken"));
        assertThat(send("GET", "/a")).isEqualTo(new Response(500, null, "broken"));
        assertThat(arrivals("/a"))
                .map(request -> request.getHeader(Headers.ATTEMPT))
                .containsExactlyInAnyOrder("1", "2", "3");
        assertThat(context.retryMark().isSet()).isTrue();
    }

    @Test
    void obeysADeeperLayerThatForbidsRetries() throws Exception {
        start();
        stub("/a", status(500).withHeader(Headers.RETRY, "no"));
        send("GET", "/a");
        assertThat(arrivals("/a")).hasSize(1);
        assertThat(context.retryMark().isSet()).isTrue();
    }

    @Test
    void aPostThatMayHaveRunIsSentOnce() throws Exception {
        start();
        for (int code : new int[] {400, 408, 429, 500, 503}) {
            stub("/" + code, status(code).withHeader("Retry-After", "0"));
            assertThat(send("POST", "/" + code)).isEqualTo(new Response(code, "0", ""));
            assertThat(arrivals("/" + code)).as("status %d", code).hasSize(1);
        }
        stub("/drop", aResponse().withFault(Fault.EMPTY_RESPONSE));
        assertFails("POST", "/drop", IOException.class);
        assertThat(arrivals("/drop")).hasSize(1);
    }

    @Test
    void theLibrarysOwnResendsStayWithinTheCap() throws Exception {
        start();
        stub("/busy", status(503).withHeader("Retry-After", "0"));
        stub("/drop", aResponse().withFault(Fault.EMPTY_RESPONSE));
        send("GET", "/busy");
        assertFails("GET", "/drop", IOException.class);
        assertThat(arrivals("/busy")).hasSize(3);
        assertThat(arrivals("/drop")).hasSizeBetween(2, 3);
    }

    @Test
    void aPostIsSentAgainIfItWasRefusedOrIsMarkedRepeatable() throws Exception {
        start();
        stub("/refused", status(503).withHeader(Headers.REJECTED, "QUEUE_FULL"), ok());
        stub("/marked", status(500), ok());
        assertThat(send("POST", "/refused").status()).isEqualTo(seesRedirects() ? 200 : 503);
        assertThat(send("POST", uri(server.port(), "/marked"), Map.of(Headers.REPEATABLE, "true"), cancel -> {})
                        .status())
                .isEqualTo(200);
        assertThat(server.getAllServeEvents()).hasSize(seesRedirects() ? 4 : 3).allSatisfy(event -> {
            assertThat(event.getRequest().getBodyAsString()).isEqualTo("payload");
            assertThat(event.getRequest().containsHeader(Headers.REPEATABLE)).isFalse();
        });
    }

    @Test
    void aPostThatNeverConnectedIsRetried() throws Exception {
        start("client.propagate-to=127.0.0.1");
        try (Socket deaf = new Socket()) {
            deaf.bind(new InetSocketAddress(uri(0, "").getHost(), 0));
            Throwable failure =
                    catchThrowable(() -> send("POST", uri(deaf.getLocalPort(), "/"), Map.of(), cancel -> {}));
            assertThat(Causes.find(failure, ConnectException.class)).isNotNull();
        }
        assertThat(context.retryMark().isSet()).as("set only after a retry").isEqualTo(seesRedirects());
    }

    @Test
    void retryAfterIsHonouredInEveryForm() throws Exception {
        start();
        context = context.withPriority(Priority.CRITICAL);
        for (String none : List.of("-1", "", "soon", "Sun, 06 Nov 1994 08:49:37 GMT")) {
            stub("/a", status(503).withHeader("Retry-After", none), ok());
            assertThat(send("GET", "/a").status()).as(none).isEqualTo(200);
        }
        for (String tooLong : List.of("30", "3, 30", "1".repeat(25), "Fri, 01 Jan 2100 00:00:00 GMT")) {
            stub("/a", status(503).withHeader("Retry-After", tooLong), ok());
            assertThat(send("GET", "/a")).isEqualTo(new Response(503, tooLong, ""));
        }
        stub("/a", status(429).withHeader("Retry-After", "0.3"), ok());
        long startNanos = System.nanoTime();
        assertThat(send("GET", "/a").status()).isEqualTo(200);
        assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThan(ofMillis(300));
    }

    @Test
    void theDeadlineCoversTheHeadAndTheBody() throws Exception {
        start();
        stub("/head", ok().withFixedDelay(MINUTE));
        stub("/body", ok("x".repeat(600)).withChunkedDribbleDelay(600, MINUTE));
        for (String path : List.of("/head", "/body")) {
            deadline(ofMillis(500));
            assertFails("GET", path, DeadlineExceededException.class);
            await(() -> requireNonNull(client).held() == 0);
        }
    }

    @Test
    void nothingIsSentAfterTheDeadline() throws Exception {
        start();
        deadline(Duration.ZERO);
        assertFails("GET", "/a", DeadlineExceededException.class);
        assertThat(server.getAllServeEvents()).isEmpty();
    }

    @Test
    void discardedResponsesLeaveNoConnectionLeased() throws Exception {
        start("clients.server.breaker=false");
        context = context.withPriority(Priority.CRITICAL);
        stub("/a", status(503).withBody("x".repeat(100_000)), ok());
        for (int i = 0; i < 100; i++) {
            assertThat(send("GET", "/a").status()).isIn(200, 503);
        }
        assertThat(arrivals("/a")).hasSizeBetween(110, 150);
    }

    @Test
    void aHedgeOvertakesASlowAttemptAndCancelsIt() throws Exception {
        start("clients.server.hedge=p50");
        stub("/fast", ok());
        stub("/slow", ok("slow").withFixedDelay(MINUTE), ok("hedged"));
        for (int i = 0; i < 32; i++) {
            send("GET", "/fast");
        }
        for (int i = 0; i < 5; i++) {
            assertThat(send("GET", "/slow").body()).isEqualTo("hedged");
        }
    }

    @Test
    void failuresOpenTheBreakerButShortDeadlinesDoNot() throws Exception {
        start("clients.server.attempts=1");
        stub("/slow", ok().withFixedDelay(MINUTE));
        stub("/broken", status(500));
        for (int i = 0; i < 25; i++) {
            deadline(ofMillis(10));
            assertFails("GET", "/slow", DeadlineExceededException.class);
        }
        context = context.withDeadline(Deadline.none());
        for (int i = 0; i < 20; i++) {
            assertThat(send("GET", "/broken").status()).isEqualTo(500);
        }
        assertFails("GET", "/broken", RejectedException.class);
    }

    @Test
    void theLibrarysOwnCancellationEndsTheCall() throws Exception {
        start("clients.server.timeout=" + (canBeCancelled() ? "1h" : "2s"));
        stub("/slow", ok().withFixedDelay(MINUTE));
        CompletableFuture<Runnable> cancel = new CompletableFuture<>();
        FutureTask<Response> call =
                new FutureTask<>(() -> send("GET", uri(server.port(), "/slow"), Map.of(), cancel::complete));
        DaemonThreads.named("caller").newThread(call).start();
        await(() -> !arrivals("/slow").isEmpty());
        cancel.join().run();
        assertThatThrownBy(() -> call.get(20, TimeUnit.SECONDS)).isInstanceOf(ExecutionException.class);
        assertThat(arrivals("/slow")).hasSize(1);
    }
}
