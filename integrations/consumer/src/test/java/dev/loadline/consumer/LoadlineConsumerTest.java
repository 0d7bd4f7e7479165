package dev.loadline.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.loadline.consumer.metrics.ConsumerMetrics;
import dev.loadline.core.RequestContext;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.status.StatusView;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** With real threads. */
class LoadlineConsumerTest {
    @Test
    void theAuditShowsInMetersAndTheStatusView() {
        MeterRegistry meters = new SimpleMeterRegistry();
        ListSource source = ListSource.of(100);
        try (LoadlineConsumer consumer = LoadlineConsumer.from(source)
                        .handler(message -> {
                            if (message.id().equals("7")) {
                                throw new StackOverflowError();
                            }
                            if (message.id().equals("8")) {
                                throw new PoisonException("bad");
                            }
                        })
                        .start();
                ConsumerMetrics metrics = new ConsumerMetrics(consumer);
                Gate gate = Gate.builder().build();
                StatusView view = new StatusView(gate).show("consumers", () -> List.of(consumer.audit()))) {
            metrics.bindTo(meters);
            await().until(() -> source.acknowledged.size() == 100);
            assertThat(meters.get("loadline.consumer.received")
                            .tag("consumer", "list")
                            .functionCounter()
                            .count())
                    .isEqualTo(100);
            assertThat(meters.get("loadline.consumer.settled")
                            .tag("result", "dead_lettered")
                            .functionCounter()
                            .count())
                    .isEqualTo(2);
            assertThat(view.json())
                    .contains(
                            "\"received\":100,\"done\":98,\"deadLettered\":2,\"stale\":0,\"handedBack\":0,\"pending\":0");
        }
        assertThat(meters.getMeters()).isEmpty();
        await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("loadline-consumer")));
    }

    @Test
    void aHandlerThatHangsIsStoppedAndItsMessageRetried() throws Exception {
        AtomicBoolean first = new AtomicBoolean(true);
        ConsumerBuilder blocking = LoadlineConsumer.from(ListSource.of(1))
                .timeout(Duration.ofMillis(500))
                .attempts(99);
        Audit audit = blocking.handler(message -> {
                    assertThat(RequestContext.current().deadline().isFinite()).isTrue();
                    Thread.sleep(first.getAndSet(false) ? 60_000 : 0);
                })
                .replay();
        assertThat(audit.done()).isOne();
        assertThat(audit.retries()).isPositive();

        CompletableFuture<Void> hung = new CompletableFuture<>();
        audit = LoadlineConsumer.from(ListSource.of(1))
                .timeout(Duration.ofMillis(500))
                .attempts(99)
                .asyncHandler(message -> hung.isDone() ? CompletableFuture.completedFuture("") : hung)
                .replay();
        assertThat(audit.done()).isOne();
        assertThat(hung).isCancelled();
    }

    @Test
    void closingFinishesWhatRunsAndHandsBackTheRestEvenFromAHandler() {
        ListSource source = ListSource.of(100);
        CompletableFuture<LoadlineConsumer> started = new CompletableFuture<>();
        LoadlineConsumer consumer = LoadlineConsumer.from(source)
                .maxConcurrency(1)
                .handler(message -> {
                    await().until(() -> started.get().audit().received() >= 2);
                    started.get().close();
                })
                .start();
        started.complete(consumer);
        await().until(() -> consumer.audit().state() == Audit.State.CLOSED);
        assertThat(source.acknowledged).containsExactly("0");
        assertThat(consumer.audit())
                .returns(1L, Audit::done)
                .matches(audit -> audit.handedBack() == audit.received() - 1);
    }

    @Test
    void aReplayInWhichEverythingFailsEnds() throws Exception {
        Audit audit = LoadlineConsumer.from(ListSource.of(3))
                .maxAge(Duration.ofSeconds(1))
                .asyncHandler(message -> null)
                .replay();
        assertThat(audit).returns(3L, Audit::deadLettered).returns(0L, Audit::stale);
    }

    @Test
    void pushesToAnEndpointAndObeysItsAnswers() throws Exception {
        Queue<Integer> answers = new ConcurrentLinkedQueue<>(List.of(429, 503, 500, 204, 422));
        List<String> seen = new CopyOnWriteArrayList<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            seen.add(exchange.getRequestMethod() + " "
                    + new String(exchange.getRequestBody().readAllBytes(), UTF_8)
                    + Stream.of("Content-Type", "Loadline-Id", "Loadline-Key", "Loadline-Header-a%20b")
                            .map(exchange.getRequestHeaders()::getFirst)
                            .toList());
            exchange.sendResponseHeaders(answers.remove(), -1);
            exchange.close();
        });
        server.start();
        try {
            byte[] key = {'k', (byte) 0xFF};
            ListSource source = new ListSource(List.of(
                    new Message(
                            "orders",
                            "0@1",
                            key,
                            "{}".getBytes(UTF_8),
                            Map.of("content-type", "application/json", "a b", "é\r\nX: y"),
                            Instant.EPOCH,
                            ""),
                    new Message("orders", "0@2", key, null, Map.of("Content-Type", "a/b\r\nX: y"), Instant.EPOCH, "")));
            Audit audit = LoadlineConsumer.from(source)
                    .handler(HttpPush.to(
                            URI.create("http://127.0.0.1:" + server.getAddress().getPort())))
                    .replay();
            assertThat(seen)
                    .hasSize(5)
                    .startsWith("POST {}[application/json, 0%401, k%FF, %C3%A9%0D%0AX%3A%20y]")
                    .endsWith("POST [null, 0%402, k%FF, null]");
            assertThat(audit).returns(1L, Audit::done).returns(3L, Audit::retries);
            assertThat(source.deadLetters.get("0@2").get("Loadline-Error")).endsWith(" answered 422");
        } finally {
            server.stop(0);
        }
    }

    @Test
    void badSettingsAreNamed() {
        ConsumerBuilder builder = LoadlineConsumer.from(ListSource.of(0));
        assertThatThrownBy(builder::start).hasMessageContaining("needs a handler");
        assertThatThrownBy(() -> builder.buffer(0, 1)).hasMessage("the buffer's records must be at least 1, got 0");
        assertThatThrownBy(() -> HttpPush.to(URI.create("ftp://127.0.0.1"))).hasMessageContaining("scheme");
    }

    @Test
    void aBrokerThatKeepsRefusingShowsInTheAuditAndEndsAReplay() {
        ListSource source = ListSource.of(0);
        source.fault = new SecurityException("not authorized");
        ConsumerBuilder builder = LoadlineConsumer.from(source).handler(message -> {});
        try (LoadlineConsumer consumer = builder.start()) {
            assertThatThrownBy(builder::replay).hasCause(source.fault);
            await().until(() -> consumer.audit().state() == Audit.State.BROKER_FAULT);
        }
    }
}
