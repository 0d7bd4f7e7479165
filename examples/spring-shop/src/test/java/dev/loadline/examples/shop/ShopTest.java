package dev.loadline.examples.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.RequestContext;
import dev.loadline.retry.Caller;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.Mode;
import dev.loadline.testkit.Programs;
import dev.loadline.testkit.Wire;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.yaml.snakeyaml.Yaml;

class ShopTest {
    private static final Path DOCS = Path.of("../../docs").toAbsolutePath();

    private ConfigurableApplicationContext shop;

    private void start(String... options) {
        shop = new SpringApplicationBuilder(Shop.class)
                .properties("server.port=0", "server.shutdown=immediate")
                .properties(options)
                .run();
    }

    @AfterEach
    void stop() {
        if (shop != null) {
            shop.close();
        }
    }

    private int port() {
        return shop.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    private static Wire.Response call(int port, String request) throws IOException {
        try (Wire wire = new Wire(port)) {
            return wire.send(Wire.request(request, "Content-Length: 0")).read();
        }
    }

    private Wire.Response call(String request) throws IOException {
        return call(port(), request);
    }

    @Test
    void itTakesAtMostTwelveLinesOfYamlAndNoJava() throws IOException {
        assertThat(Files.readAllLines(Path.of("src/main/resources/application.yaml")).stream()
                        .takeWhile(line -> !line.isEmpty()))
                .hasSizeLessThanOrEqualTo(12);
        try (Stream<Path> sources = Files.list(Path.of("src/main/java/dev/loadline/examples/shop"))) {
            assertThat(sources)
                    .isNotEmpty()
                    .allSatisfy(source -> assertThat(source).content().doesNotContain("import dev.loadline"));
        }
    }

    /** A cold start on a busy machine can take longer than the shop's own deadline. */
    private void bePatient() {
        shop.getBean(Gate.class).update(settings -> settings.defaultDeadline(Duration.ofMinutes(1)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"servlet", "reactive"})
    void everyEndpointWorksAndABrokenWarehouseFailsFast(String stack) throws IOException {
        start("spring.main.web-application-type=" + stack);
        bePatient();
        assertThat(call("POST /checkout?product=2").body()).isEqualTo("1");
        assertThat(call("GET /orders/1").body()).isEqualTo("Sencha");
        assertThat(call("GET /recommendations").body()).contains("Assam");
        try (Wire offers = new Wire(port())) {
            assertThat(offers.send(Wire.request("GET /offers")).readHead().header("Content-Type"))
                    .startsWith("text/event-stream");
            assertThat(call("GET /actuator/loadline").body())
                    .contains("\"openStreams\":1", "\"route\":\"/orders/{id}\"", "\"name\":\"warehouse\"");
        }

        shop.getBean(Warehouse.class).status = 500;
        assertThat(call("POST /checkout?product=2").header("Loadline-Retry")).isEqualTo("no");
        Awaitility.await()
                .pollInterval(Duration.ofMillis(1))
                .until(() -> call("POST /checkout?product=2").body().contains("CIRCUIT_OPEN"));
        assertThat(call("GET /actuator/health").body()).contains("UP");
    }

    @Test
    void theDashboardAndTheAlertsWorkOnARealScrape(@TempDir Path folder) throws Exception {
        String program = Programs.find("prometheus");
        start();
        bePatient();
        Path log = folder.resolve("log");
        Files.writeString(
                folder.resolve("prometheus.yml"), """
                global: {scrape_interval: 500ms, scrape_timeout: 500ms}
                rule_files: ["%s"]
                scrape_configs: [{job_name: shop, metrics_path: /actuator/prometheus, static_configs: [{targets: ["127.0.0.1:%d"]}]}]
                """.formatted(DOCS.resolve("prometheus-alerts.yml"), port()));
        Process prometheus = new ProcessBuilder(
                        program,
                        "--config.file=prometheus.yml",
                        "--storage.tsdb.path=data",
                        "--web.listen-address=127.0.0.1:0")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            int port = Programs.portIn(log, "Listening on.*127.0.0.1:([1-9]\\d*)");
            eventually(
                    "a healthy scrape",
                    () -> call("POST /checkout?product=1").status() == 200
                            && hasSeries(port, "rate(loadline_requests_completed_total[1m]) > 0"));
            assertThat(alerts()).hasSize(6).noneMatch(alert -> hasSeries(port, alert));

            Gate gate = shop.getBean(Gate.class);
            gate.update(settings -> settings.fixedLimit(1).queueSize(0));
            Permit slot = takeSlot(gate);
            eventually(
                    "refusals",
                    () -> call("POST /checkout?product=1").status() == 503
                            && alerts().stream().limit(2).allMatch(alert -> hasSeries(port, alert)));
            slot.release(Outcome.SUCCESS);

            shop.getBean(Warehouse.class).status = 500;
            Caller caller = shop.getBean(Caller.class);
            for (int alert : new int[] {3, 2}) {
                caller.update(settings -> settings.destination("warehouse", to -> to.breaker(alert == 2)));
                eventually(
                        alerts().get(alert),
                        () -> call("POST /checkout?product=1").status() >= 500 && hasSeries(port, alerts().get(alert)));
            }
            assertThat(dashboard()).hasSize(14).allMatch(query -> hasSeries(port, query));

            // Prometheus is no Redis.
            gate.update(settings -> settings.redis("redis://127.0.0.1:" + port));
            eventually("a lost Redis", () -> hasSeries(port, alerts().get(5)));

            gate.update(settings -> settings.mode(Mode.OFF));
            eventually("the kill switch", () -> hasSeries(port, alerts().get(4)));
        } finally {
            prometheus.destroyForcibly().waitFor();
        }
    }

    private static Permit takeSlot(Gate gate) {
        return (Permit) Awaitility.await().until(() -> gate.admit(RequestContext.NONE), Permit.class::isInstance);
    }

    private static void eventually(String what, Callable<Boolean> condition) {
        Awaitility.await(what)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(45))
                .ignoreExceptions()
                .until(condition);
    }

    private static boolean hasSeries(int port, String query) {
        try {
            JsonObject answer = JsonParser.object()
                    .from(call(port, "GET /api/v1/query?query=" + URLEncoder.encode(query, UTF_8))
                            .body());
            assertThat(answer).as(query).doesNotContainKey("error");
            return !answer.getObject("data").getArray("result").isEmpty();
        } catch (Exception e) {
            throw new IllegalStateException(query, e);
        }
    }

    private static List<String> alerts() throws IOException {
        return expressions(new Yaml().load(Files.readString(DOCS.resolve("prometheus-alerts.yml"))))
                .toList();
    }

    private static List<String> dashboard() throws Exception {
        return expressions(JsonParser.any().from(Files.readString(DOCS.resolve("grafana-dashboard.json"))))
                .map(query -> query.replace("$job", "shop").replace("$__rate_interval", "5m"))
                .toList();
    }

    private static Stream<String> expressions(Object node) {
        if (node instanceof Map<?, ?> map) {
            return map.get("expr") instanceof String query ? Stream.of(query) : expressions(map.values());
        }
        return node instanceof Collection<?> items ? items.stream().flatMap(ShopTest::expressions) : Stream.empty();
    }
}
