package dev.loadline.testkit;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.testkit.Wire.Response;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What every server adapter must do, whatever its protocol, as a client sees it. */
public abstract class AdmissionContract extends ServerFixture {
    static final String ONE_AT_A_TIME = "limit.fixed=1";
    static final String NO_QUEUE = "queue.size=0";
    static final String TRUSTED = "trust.callers=127.0.0.0/8, ::1";

    protected boolean keepsHeadersAfterAnException() {
        return true;
    }

    @Test
    void servesWithNoSettings() throws Exception {
        start();
        Response response =
                send("POST /echo", "Content-Length: 5").send("hello").read();
        assertThat(response.status()).isEqualTo(200);
        assertThat(response.body()).isEqualTo("normal none null hello");
    }

    @Test
    void refusesWithRetryAfterAndAProblemBody() throws Exception {
        start(ONE_AT_A_TIME, NO_QUEUE);
        run("/hold");
        Response response = call("GET /secret-path?secret=1");
        assertThat(response.status()).isEqualTo(503);
        assertThat(response.header("Retry-After")).matches("[1-9]\\d*");
        assertThat(response.header("Loadline-Rejected")).isEqualTo("QUEUE_FULL");
        assertThat(response.header("Content-Type")).isEqualTo("application/problem+json");
        assertThat(response.header("Cache-Control")).isEqualTo("no-store");
        assertThat(response.body())
                .contains("\"status\":503", "\"reason\":\"QUEUE_FULL\"")
                .doesNotContain("secret");
        assertThat(app.started()).containsExactly("/hold");
    }

    @Test
    void admitsWaitersByPriorityThenFirstTriesThenArrival() throws Exception {
        start(ONE_AT_A_TIME, "routes.pay.path=/pay", "routes.pay.priority=critical");
        run("/hold");
        List<Wire> waiters = List.of(
                enqueue("GET /low", "Loadline-Priority: LOW"),
                enqueue("GET /retry", "Loadline-Attempt: 2"),
                enqueue("GET /first"),
                enqueue("GET /second"),
                enqueue("GET /pay"));
        app.finish("/hold");
        for (Wire waiter : waiters) {
            assertThat(waiter.read().status()).isEqualTo(200);
        }
        assertThat(app.started()).containsExactly("/hold", "/pay", "/first", "/second", "/retry", "/low");
    }

    @Test
    void criticalWorkEvictsLowerWork() throws Exception {
        start(ONE_AT_A_TIME, "queue.size=1", "routes.pay.path=/pay", "routes.pay.priority=critical");
        run("/hold");
        Wire normal = enqueue("GET /browse");
        Wire critical = send("GET /pay");
        assertThat(normal.read().header("Loadline-Rejected")).isEqualTo("EVICTED");
        app.finish("/hold");
        assertThat(critical.read().body()).startsWith("critical");
    }

    @Test
    void nobodyWaitsPastTheirDeadlineOrTheLongestWait() throws Exception {
        start(ONE_AT_A_TIME, TRUSTED, "queue.max-wait=300ms");
        run("/hold");
        Wire hurried = enqueue("GET /hurried", "Loadline-Timeout: 100ms");
        Wire patient = enqueue("GET /patient");
        time.advance(ofMillis(100));
        assertThat(hurried.read().header("Loadline-Rejected")).isEqualTo("DEADLINE_EXPIRED");
        time.advance(ofMillis(200));
        assertThat(patient.read().header("Loadline-Rejected")).isEqualTo("QUEUE_TIMEOUT");
        assertThat(app.started()).containsExactly("/hold");
    }

    @Test
    void timeInTheQueueCountsAgainstTheDeadline() throws Exception {
        start(ONE_AT_A_TIME, TRUSTED);
        run("/hold");
        Wire waiter = enqueue("GET /a", "Loadline-Timeout: 100");
        time.advance(ofMillis(60));
        app.finish("/hold");
        assertThat(waiter.read().body()).isEqualTo("normal 40ms null");
    }

    @Test
    void answers504AtTheDeadlineButKeepsThePermitUntilTheWorkEnds() throws Exception {
        start("limit.fixed=2", "routes.slow.path=/hold/*", "routes.slow.timeout=50ms", "queue.max-wait=1m");
        List<Wire> slow = List.of(run("/hold/1"), run("/hold/2"));
        time.advance(ofMillis(50));
        for (Wire wire : slow) {
            Response response = wire.read();
            assertThat(response.status()).isEqualTo(504);
            assertThat(response.body()).contains("\"status\":504");
            assertThat(response.header("Loadline-Rejected")).isNull();
            wire.close();
        }
        Wire third = enqueue("GET /third");
        time.advance(ofMillis(950));
        assertThat(load()).isEqualTo(new Load(2, 1, 0, 0));
        app.finish("/hold/1");
        assertThat(third.read().status()).isEqualTo(200);
    }

    @Test
    void aThrownErrorReturnsThePermit() throws Exception {
        start(ONE_AT_A_TIME, NO_QUEUE);
        assertThat(call("GET /throw").status()).isEqualTo(500);
        assertThat(call("GET /next").status()).isEqualTo(200);
    }

    @Test
    void aRequestInheritsNothingFromTheOneBefore() throws Exception {
        start(TRUSTED, "quota.key=header:Tenant");
        Wire wire = connect();
        for (int i = 0; i < 20; i++) {
            wire.send(Wire.request("GET /a", "Tenant: acme", "Loadline-Timeout: 2s", "Loadline-Priority: critical"));
            assertThat(wire.read().body()).isEqualTo("critical 2000ms acme");
            assertThat(wire.send(Wire.request("GET /b")).read().body()).isEqualTo("normal none null");
        }
    }

    @Test
    void aQuotaSaysWhenARetryWillPass() throws Exception {
        start("quota.key=header:Tenant", "quota.per-key=2/10s");
        call("GET /a", "Tenant: acme");
        call("GET /a", "Tenant: acme");
        Response response = call("GET /a", "Tenant: acme");
        assertThat(response.status()).isEqualTo(429);
        assertThat(response.header("Retry-After")).isEqualTo("5");
        assertThat(response.header("RateLimit-Policy")).isEqualTo("\"per-key\";q=2;w=10");
        assertThat(response.header("RateLimit")).isEqualTo("\"per-key\";r=0;t=5");
        assertThat(call("GET /a", "Tenant: other").status()).isEqualTo(200);
        time.advance(ofSeconds(5));
        assertThat(call("GET /a", "Tenant: acme").status()).isEqualTo(200);
    }

    @Test
    void anUntrustedPeerGetsDefaultPriorityAndOneBucket() throws Exception {
        start("quota.per-key=3/1m", "trust.proxies=none");
        for (int i = 0; i < 6; i++) {
            Response response = call(
                    "GET /a", "Loadline-Priority: critical", "Loadline-Timeout: 1", "X-Forwarded-For: 192.0.2." + i);
            assertThat(response.body()).contains(i < 3 ? "normal none" : "QUOTA_EXCEEDED");
        }
    }

    @Test
    void aTrustedProxyNamesTheClientOnAnyOfSeveralLines() throws Exception {
        start("quota.per-key=9/1m", "trust.proxies=127.0.0.0/8, ::1, 10.0.0.0/8");
        Response response = call("GET /a", "X-Forwarded-For: 192.0.2.66", "x-forwarded-for: 192.0.2.7, 10.1.1.1");
        assertThat(response.body()).endsWith(" 192.0.2.7");
    }

    @Test
    void streamRoutesObeyACapOfTheirOwn() throws Exception {
        start(ONE_AT_A_TIME, NO_QUEUE, "routes.feed.path=/events/**", "routes.feed.stream=true", "streams.max-open=5");
        for (int i = 0; i < 5; i++) {
            assertThat(run("/events/" + i).readHead().status()).isEqualTo(200);
        }
        assertThat(call("GET /events/more").header("Loadline-Rejected")).isEqualTo("TOO_MANY_STREAMS");
        assertThat(call("GET /ordinary").status()).isEqualTo(200);
        assertThat(load()).isEqualTo(new Load(0, 0, 5, 1));
    }

    @Test
    void observeModeCountsButNeitherDelaysNorRefuses() throws Exception {
        start("mode=observe", ONE_AT_A_TIME, NO_QUEUE, "deadline.default=1s");
        Wire slow = run("/hold");
        assertThat(call("GET /a").status()).isEqualTo(200);
        assertThat(load().rejected()).isEqualTo(1);
        time.advance(ofSeconds(2));
        app.finish("/hold");
        assertThat(slow.read().status()).isEqualTo(200);
    }

    @Test
    void everyShedRequestIsAnsweredAndCounted() throws Exception {
        start(ONE_AT_A_TIME, NO_QUEUE);
        run("/hold");
        for (int i = 0; i < 200; i++) {
            assertThat(call("GET /orders/" + i).status()).isEqualTo(503);
        }
        assertThat(load().rejected()).isEqualTo(200);
    }

    @Test
    void aRefusalThatEscapesTheHandlerIsA503ThatDoesNotClaimNothingRan() throws Exception {
        start();
        Response response = call("POST /refused", "Content-Length: 0");
        assertThat(response.status()).isEqualTo(503);
        assertThat(response.header("Retry-After")).isEqualTo("40");
        assertThat(response.header("Loadline-Rejected")).isNull();
        assertThat(response.header("Loadline-Retry")).isNull();
        assertThat(response.body()).contains("CIRCUIT_OPEN");
    }

    @Test
    void aDeadlineThatEscapesTheHandlerIsA504() throws Exception {
        start();
        Response response = call("GET /late");
        assertThat(response.status()).isEqualTo(504);
        assertThat(response.header("Loadline-Rejected")).isNull();
    }

    @Test
    void aFailureAfterRetriesForbidsMore() throws Exception {
        start();
        for (String path : keepsHeadersAfterAnException()
                ? List.of("/refused", "/late", "/broken")
                : List.of("/refused", "/late")) {
            assertThat(call("GET " + path + "/retried").header("Loadline-Retry"))
                    .as(path)
                    .isEqualTo("no");
        }
        assertThat(call("GET /broken").header("Loadline-Retry")).isNull();
        assertThat(call("GET /fine/retried").header("Loadline-Retry")).isNull();
    }
}
