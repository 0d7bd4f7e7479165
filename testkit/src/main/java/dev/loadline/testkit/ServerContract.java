package dev.loadline.testkit;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.testkit.Wire.Response;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What every HTTP server adapter must do, as a client sees it. */
public abstract class ServerContract extends AdmissionContract {
    @Test
    void keepsTheConnectionAfterA429AndSendsNoBodyForHead() throws Exception {
        start(ONE_AT_A_TIME, NO_QUEUE, "reject.status=429");
        run("/hold");
        Wire wire = send("HEAD /a");
        assertThat(wire.readHead().status()).isEqualTo(429);
        assertThat(wire.send(Wire.request("POST /b", "Content-Length: 4") + "body")
                        .read()
                        .body())
                .contains("\"status\":429");
        assertThat(wire.send(Wire.request("GET /healthz")).read().status()).isEqualTo(200);
    }

    @Test
    void aWaitersBodyArrivesWholeAfterAdmission() throws Exception {
        start(ONE_AT_A_TIME);
        run("/hold");
        Wire upload = enqueue("POST /upload", "Transfer-Encoding: chunked").send("3\r\none\r\n3\r\ntwo\r\n");
        app.finish("/hold");
        assertThat(upload.send("5\r\nthree\r\n0\r\n\r\n").read().body()).endsWith("onetwothree");
    }

    @Test
    void workKeepsItsPermitAfterItsClientLeaves() throws Exception {
        start(ONE_AT_A_TIME);
        run("/hold").abort();
        Wire next = enqueue("GET /next");
        assertThat(call("GET /healthz").status()).isEqualTo(200);
        assertThat(app.started()).doesNotContain("/next");
        app.finish("/hold");
        assertThat(next.read().status()).isEqualTo(200);
    }

    @Test
    void probesAndExemptRoutesPassWhenEverythingIsFull() throws Exception {
        start(ONE_AT_A_TIME, "queue.size=1", "quota.total=2/1h", "routes.ping.path=/ping", "routes.ping.exempt=true");
        run("/hold");
        enqueue("GET /a");
        for (String request :
                List.of("GET /ping", "GET /livez", "GET /healthz?verbose", "GET /actuator/health/liveness")) {
            assertThat(call(request).status()).as(request).isEqualTo(200);
        }
        for (String request : List.of(
                "POST /healthz",
                "GET /healthz/x",
                "GET /healthz/../api",
                "GET /ping/%2e%2e/api",
                "GET /ping%3Bx",
                "GET /ping/..;/api")) {
            assertThat(call(request, "Content-Length: 0").status()).as(request).isIn(400, 429);
        }
        assertThat(call("GET /api", "Connection: upgrade", "Upgrade: websocket", "Accept: text/event-stream")
                        .status())
                .isEqualTo(429);
    }

    @Test
    void aResponseThatProvesToBeAStreamLeavesTheLimit() throws Exception {
        start(ONE_AT_A_TIME, NO_QUEUE, "streams.max-open=1", "deadline.default=1s");
        Wire events = run("/events/1", "Connection: close");
        assertThat(events.readHead().header("Content-Type")).startsWith("text/event-stream");
        assertThat(load()).isEqualTo(new Load(0, 0, 1, 0));

        Response excess = call("GET /events/2");
        assertThat(excess.status()).isEqualTo(503);
        assertThat(excess.header("Retry-After")).isNotNull();
        assertThat(excess.header("Loadline-Rejected"))
                .as("the handler had begun")
                .isNull();

        time.advance(ofSeconds(5));
        assertThat(app.contextOf("/events/1").deadline().isFinite())
                .as("the stream's later calls must not fail")
                .isFalse();
        app.finish("/events/1");
        assertThat(events.rest()).contains("normal 1000ms");
    }

    @Test
    void noOddRequestGetsA500() throws Exception {
        start(TRUSTED, "trust.proxies=127.0.0.0/8, ::1", "quota.per-key=100000/s", "routes.all.path=/**/x/*, /a/**");
        List<String> values = List.of(
                "",
                " ",
                ",",
                "-1",
                "0x10",
                "1e9",
                "9".repeat(3000),
                "1.5.2s",
                "\u00e9\u00ff",
                "\"",
                "[",
                "[::",
                "::::",
                "1.2.3.4.5",
                "%",
                "a\tb",
                "NaN");
        for (String header : List.of(
                "Loadline-Priority",
                "Loadline-Timeout",
                "Loadline-Attempt",
                "grpc-timeout",
                "x-envoy-expected-rq-timeout-ms",
                "X-Forwarded-For")) {
            for (String value : values) {
                assertThat(call("GET /a", header + ": " + value).status())
                        .as("%s: %s", header, value)
                        .isIn(200, 400);
            }
        }
        for (String target : List.of(
                "//",
                "/.",
                "/..",
                "/a/../../..",
                "/%2F",
                "/%00",
                "/%c0%af",
                "/;",
                "/a;b=c/;/x",
                "/**",
                "/a?%",
                "/" + "x/".repeat(1500),
                "http://localhost",
                "http://localhost/a")) {
            assertThat(call("GET " + target).status()).as(target).isLessThan(500);
        }
    }
}
