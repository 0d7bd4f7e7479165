package dev.loadline.benchmarks.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.sun.net.httpserver.HttpServer;
import dev.loadline.benchmarks.Main;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.HdrHistogram.HistogramLogReader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoadCommandTest {
    @TempDir
    Path folder;

    private final Queue<String> received = new ConcurrentLinkedQueue<>();
    private HttpServer server;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            received.add(exchange.getRequestMethod() + " " + exchange.getRequestURI() + " "
                    + exchange.getRequestHeaders().getFirst("Tenant") + " "
                    + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(
                    exchange.getRequestURI().getPath().equals("/busy")
                            ? 503
                            : exchange.getRequestURI().getPath().equals("/gone") ? 404 : 204,
                    -1);
            exchange.close();
        });
        server.start();
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private int load(String path, String... options) {
        String url = "http://127.0.0.1:" + server.getAddress().getPort() + path;
        return Main.run(Stream.concat(Stream.of("load", url, "--duration=500ms", "--timeout=1m"), Stream.of(options))
                .toArray(String[]::new));
    }

    @Test
    void sendsTheMixWithRetriesAndWritesEveryReport() throws IOException {
        Path mix = Files.writeString(folder.resolve("mix.properties"), """
                requests.order.path=/orders?new
                requests.order.body={"sku": "caf\u00e9"}
                requests.order.headers=Content-Type: application/json | Tenant: acme
                requests.order.weight=3
                requests.<busy>.path=/busy,
                requests.<busy>.body=a, b,
                """);
        assertThat(load(
                        "",
                        "--mix=" + mix,
                        "--retries=2",
                        "--json=" + folder.resolve("a.json"),
                        "--report=" + folder.resolve("a.html"),
                        "--hdr-log=" + folder.resolve("a.hlog")))
                .isZero();
        JsonObject total = JsonParser.parseString(Files.readString(folder.resolve("a.json")))
                .getAsJsonObject()
                .getAsJsonObject("total");
        assertThat(Collections.frequency(received, "POST /orders?new acme {\"sku\": \"caf\u00e9\"}"))
                .isEqualTo(total.get("served").getAsInt())
                .isPositive();
        assertThat(Collections.frequency(received, "POST /busy null a, b,"))
                .isEqualTo(3 * total.get("refused").getAsInt())
                .isPositive();
        assertThat(Files.readString(folder.resolve("a.html")))
                .contains("<svg", "&lt;busy&gt;")
                .doesNotContain("<busy>");
        try (HistogramLogReader log =
                new HistogramLogReader(folder.resolve("a.hlog").toFile())) {
            assertThat(log.nextIntervalHistogram()).isNotNull();
        }
    }

    /** On a slow machine the generator may be late too, which makes the code 3. */
    @Test
    void aMissedThresholdSetsTheExitCode() {
        assertThat(load("/", "--max-p99=1us")).isIn(1, 3);
        assertThat(load("/busy")).isIn(1, 3);
    }

    @Test
    void failuresAreNamed() throws IOException {
        assertThat(load("/gone", "--json=" + folder.resolve("a.json"))).isEqualTo(1);
        assertThat(Files.readString(folder.resolve("a.json"))).contains("status 404");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--rate=0",
                "--rate=NaN",
                "--max-p99=30",
                "--retries=11",
                "--peak=100",
                "-Hnonsense",
                "--mix=missing.properties"
            })
    void badInputSendsNothing(String option) {
        assertThat(load("/", option)).isEqualTo(2);
        assertThat(received).isEmpty();
    }

    @Test
    void headersSeparatedByCommasAreNotSentAsOne() throws IOException {
        Path mix = Files.writeString(
                folder.resolve("mix.properties"), "requests.a.path=/\nrequests.a.headers=Accept: a/b, Tenant: acme");
        assertThat(load("", "--mix=" + mix)).isEqualTo(2);
        assertThat(received).isEmpty();
    }

    @Test
    void theKneeFinderClimbsUntilSomethingBreaksAndThenWaitsForRecovery() {
        KneeFinder finder = new KneeFinder(1e6, System.out);
        Optional<Plan.Phase> next = Optional.of(Shape.phase(KneeFinder.STEP, 100));
        for (int phase = 0; next.isPresent(); phase++) {
            double rate = next.get().perSecond();
            Counts ended = new Counts();
            ended.add(
                    rate > 250 || phase == 5 || phase == 6 ? Fate.TIMED_OUT : Fate.SERVED,
                    rate > 200 ? 90_000_000 : 10_000_000);
            next = finder.judge(phase, rate, ended, Math.min(rate, 230));
        }
        assertThat(finder.findings()).isEqualTo(new KneeFinder.Findings(230, 169, "latency", true, 2));
    }

    @Test
    void quickSurvivorsOfABrokenStepDoNotBecomeTheBaseline() {
        KneeFinder finder = new KneeFinder(1e6, System.out);
        Counts healthy = new Counts();
        healthy.add(Fate.SERVED, 100_000_000);
        Counts broken = new Counts();
        broken.add(Fate.SERVED, 2_000_000);
        broken.add(Fate.TIMED_OUT, 1_000_000_000);
        List<Counts> steps = List.of(healthy, broken, healthy, healthy);
        IntStream.range(0, 4).forEach(phase -> finder.judge(phase, 100, steps.get(phase), 100));
        assertThat(finder.findings().recoveredAfterSeconds()).isZero();
    }

    @Test
    void aTinyRateSendsNothing() {
        assertThat(Main.run(
                        "load", "http://127.0.0.1:" + server.getAddress().getPort(), "--rate=1e-12", "--duration=1s"))
                .isEqualTo(1);
        assertThat(received).isEmpty();
    }

    @Test
    void aServiceThatStopsAnsweringEndsTheClimb() {
        KneeFinder finder = new KneeFinder(1e6, System.out);
        Counts healthy = new Counts();
        healthy.add(Fate.SERVED, 1_000_000);
        finder.judge(0, 100, healthy, 100);
        assertThat(finder.judge(1, 130, new Counts(), 0).orElseThrow().perSecond())
                .isEqualTo(50);
    }
}
