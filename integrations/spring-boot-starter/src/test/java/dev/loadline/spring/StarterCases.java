package dev.loadline.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.Time;
import dev.loadline.core.internal.Settings;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateBuilder;
import dev.loadline.shedding.Mode;
import dev.loadline.testkit.App;
import dev.loadline.testkit.ServerFixture;
import dev.loadline.testkit.Wire;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the starter does on both stacks. Start-up is slow, so related checks share an application. */
abstract class StarterCases extends ServerFixture {
    static final String ONE_AT_A_TIME = "loadline.limit.fixed=1";
    static final String NO_QUEUE = "loadline.queue.size=0";
    private static final String ORIGIN = "Origin: " + TestShop.ORIGIN;

    final List<Class<?>> sources = new ArrayList<>(List.of(TestShop.class));
    String server;
    Running running;

    StarterCases(String server) {
        this.server = server;
    }

    record OnVirtualTime(Time time) implements GateCustomizer {
        @Override
        public void customize(GateBuilder gate) {
            gate.time(time, new Random(1));
        }
    }

    @Override
    protected Server startServer(Map<String, String> properties) {
        running = Running.start(
                server,
                properties,
                beans -> {
                    beans.registerBean(App.class, () -> app);
                    beans.registerBean(OnVirtualTime.class, () -> new OnVirtualTime(time));
                },
                sources.toArray(Class<?>[]::new));
        return running;
    }

    void change(String key, String value) {
        running.bean(Gate.class).update(settings -> settings.settings(Map.of(key, value)));
    }

    /** The headers that pass the CSRF check; the first alone is only a session. */
    private String[] csrf() throws IOException {
        Wire.Response response = call("GET /csrf");
        return new String[] {
            "Cookie: " + response.header("Set-Cookie").split(";", -1)[0],
            "X-CSRF-TOKEN: " + response.body(),
            "Content-Length: 0"
        };
    }

    /** The hook's real wait, which is a moment, comes off the deadline. */
    void assertSees(String request, String report, String... headers) throws IOException {
        String[] seen = call(request, headers).body().split(" (?=\\d+s$)", -1);
        String[] wanted = report.split(" (?=\\d+s$)", -1);
        assertThat(seen).hasSameSizeAs(wanted).startsWith(wanted[0]);
        if (wanted.length > 1) {
            assertThat(Settings.duration(seen[1])).isCloseTo(Settings.duration(wanted[1]), Duration.ofSeconds(4));
        }
    }

    @Test
    void handlersNameTheRoutesAndTheirContextFollowsTheWork() throws Exception {
        start();
        String[] csrf = csrf();
        assertSees("POST /checkout", "/checkout critical 20s", csrf);
        assertSees("GET /orders/42", "/orders/{id:\\d+} low none");
        assertSees("GET /orders/7", "/orders/7 normal none");
        assertSees("GET /users/caf%C3%A9", "/users/{name} normal none");
        assertSees("GET /files/a/b", "/files/{*rest} normal none");
        assertSees("GET /reactor", "/reactor low 20s");
        assertThat(call("GET /forgotten").body()).endsWith(" none");
        assertSees("GET /mail", "/mail low none");

        running.bean(Gate.class)
                .update(settings -> settings.settings(Map.of(
                        "routes.all.path",
                        "/**",
                        "routes.all.priority",
                        "background",
                        "routes.pay.path",
                        "/checkout",
                        "routes.pay.timeout",
                        "50s")));
        assertSees("POST /checkout", "pay critical 50s", csrf);
        assertSees("GET /orders/42", "all low none");
        assertSees("GET /orders/7", "all background none");

        send("GET /events");
        await(() -> app.started().contains("/events"));
        assertThat(load())
                .as("a stream from the start, though it has sent nothing")
                .isEqualTo(new Load(0, 0, 1, 0));
    }

    @Test
    void requestsThatWaitedMeetAllOfSecurityAndRefusedOnesNone() throws Exception {
        start(ONE_AT_A_TIME, "loadline.queue.size=5");
        String[] csrf = csrf();
        run("/hold");
        List<Wire> waiters = List.of(
                enqueue("POST /checkout", csrf),
                enqueue("POST /checkout", csrf[0], csrf[2]),
                enqueue("GET /secure/me", TestShop.bearer("ann")),
                enqueue("GET /secure/me", TestShop.bearer("ann") + "x"),
                enqueue("GET /secure/me"));
        assertThat(call("GET /secure/me").status()).isEqualTo(503);

        app.finish("/hold");
        List<Wire.Response> responses = new ArrayList<>();
        for (Wire waiter : waiters) {
            responses.add(waiter.read());
        }
        assertThat(responses).map(Wire.Response::status).containsExactly(200, 403, 200, 401, 401);
        assertThat(responses).allMatch(response -> "DENY".equals(response.header("X-Frame-Options")));
        assertThat(responses.get(2).body()).startsWith("ann");
        assertThat(call("GET /nowhere").header("X-Frame-Options")).isEqualTo("DENY");

        change("quota.key", "principal");
        change("quota.per-key", "1/1h");
        assertThat(call("GET /secure/me", TestShop.bearer("ann") + "x").status())
                .isEqualTo(401);
        assertThat(call("GET /secure/me", TestShop.bearer("ann")).body()).isEqualTo("ann ann");
        assertReadable(call("GET /secure/me", TestShop.bearer("ann"), ORIGIN), 429);
        assertThat(call("GET /secure/me", TestShop.bearer("bob")).status()).isEqualTo(200);
    }

    private static void assertReadable(Wire.Response response, int status) {
        assertThat(response.status()).isEqualTo(status);
        assertThat(response.header("Content-Type")).isEqualTo("application/problem+json");
        assertThat(response.header("Access-Control-Allow-Origin")).isEqualTo(TestShop.ORIGIN);
        if (status != 504) {
            assertThat(response.header("Access-Control-Expose-Headers")).contains("Retry-After");
        }
    }

    @Test
    void ourAnswersCarryTheCorsPolicyAndOverloadLeavesHealthAlone() throws Exception {
        start(
                ONE_AT_A_TIME,
                NO_QUEUE,
                "loadline.deadline.default=1m",
                "management.endpoints.web.base-path=/ops",
                "management.endpoint.health.probes.enabled=true",
                "management.endpoint.health.group.liveness.additional-path=server:/alive");
        assertReadable(call("GET /refused", "Does: /refused", ORIGIN), 503);
        assertReadable(call("GET /late", "Does: /late", ORIGIN), 504);
        Wire slow = run("/hold", ORIGIN);

        for (String path : List.of("/hold", "/secure/me")) {
            assertReadable(call("GET " + path, ORIGIN), 503);
            assertThat(call("GET " + path, "Origin: https://other.example").header("Access-Control-Allow-Origin"))
                    .isNull();
            Wire.Response preflight = call("OPTIONS " + path, ORIGIN, "Access-Control-Request-Method: GET");
            assertThat(preflight.status()).isEqualTo(200);
            assertThat(preflight.header("Access-Control-Allow-Origin")).isEqualTo(TestShop.ORIGIN);
        }
        Wire.Response noPolicy = call("GET /orders/1", ORIGIN);
        assertThat(noPolicy.status()).isEqualTo(503);
        assertThat(noPolicy.header("Access-Control-Allow-Origin")).isNull();
        for (String odd : List.of("null", "://", "http://[", "http://a:b")) {
            assertThat(call("GET /hold", "Origin: " + odd).status()).as(odd).isIn(403, 503);
        }

        for (String probe : List.of("/alive", "/ops/health", "/ops/health/liveness", "/ops/health/readiness")) {
            assertThat(call("GET " + probe).body()).contains("\"UP\"");
        }
        assertThat(call("GET /ops/loadline").status()).as("off until exposed").isEqualTo(503);

        time.advance(Duration.ofMinutes(1));
        assertReadable(slow.read(), 504);
        assertThat(load().inFlight()).isEqualTo(1);
    }

    @Test
    void operatorsSeeTheStatusUnderOverloadAndFlipTheKillSwitchInAFile(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("live.properties"), "clients.stock.attempts=2");
        start(
                ONE_AT_A_TIME,
                NO_QUEUE,
                "loadline.reload.file=" + file,
                "management.endpoints.web.exposure.include=loadline");
        run("/hold");
        assertThat(call("GET /users/x").status()).isEqualTo(503);

        assertThat(call("GET /actuator/loadline", "Accept: */*").body())
                .contains("\"route\":\"/users/{name}\"", "queue_full", "\"name\":\"stock\"", "live.properties");
        assertThat(call("GET /actuator/loadline").body()).startsWith("{");
        assertThat(call("GET /actuator/loadline", "Accept: text/html,application/xml;q=0.9,*/*;q=0.8")
                        .body())
                .startsWith("<!doctype html>");
        assertThat(running.bean(MeterRegistry.class)
                        .get("loadline.requests.rejected")
                        .counter()
                        .count())
                .isEqualTo(1);

        Files.writeString(file, "mode=off");
        await(() -> running.bean(Gate.class).mode() == Mode.OFF);
        assertThat(call("GET /users/x").status()).isEqualTo(200);
    }

    @Test
    void springsForwardingSupportEarnsAClientNoTrust() throws Exception {
        start("server.forward-headers-strategy=framework", "loadline.trust.callers=10.0.0.0/8");
        String[] forged = {"X-Forwarded-For: 10.0.0.1", "Loadline-Priority: critical"};
        assertSees("GET /orders/7", "/orders/7 normal none", forged);
        change("trust.proxies", "127.0.0.0/8");
        assertSees("GET /orders/7", "/orders/7 critical none", forged);
    }
}
