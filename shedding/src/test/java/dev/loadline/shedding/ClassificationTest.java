package dev.loadline.shedding;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassificationTest extends GateFixture {
    @ParameterizedTest
    @CsvSource({
        "GET,/api/orders/7,one",
        "HEAD,/api/orders/7/,one",
        "POST,/api/orders/7,write",
        "GET,/api/orders/new,exact",
        "GET,//api//orders;v=1/new,exact",
        "GET,/api,any",
        "GET,/api/orders/7/items,any",
        "GET,/apix,default",
        "OPTIONS,*,default",
        "GET,/x/../api/y,any"
    })
    void theMostSpecificRouteWins(String method, String path, String route) {
        start(
                "routes.any.path=/api/**",
                "routes.one.path=/api/orders/*",
                "routes.exact.path=/api/orders/new",
                "routes.write.path=/api/orders/*,",
                "routes.write.methods=post, PUT");
        assertThat(classify(new Request(method, path, null, List.of())).route()).isEqualTo(route);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "10.0.0.1    | X-Forwarded-For: 198.51.100.9, 10.0.0.2   | 198.51.100.9 | CRITICAL",
                "10.0.0.1    | X-Forwarded-For: 198.51.100.9, 192.0.2.5  | 192.0.2.5    | NORMAL",
                "10.0.0.1    | X-Forwarded-For: 198.51.100.9, nonsense   | 10.0.0.1     | NORMAL",
                "192.0.2.5   | X-Forwarded-For: 198.51.100.9             | 192.0.2.5    | NORMAL",
                "198.51.100.9| Accept: */*                               | 198.51.100.9 | CRITICAL",
                "198.51.100.9| Forwarded: for=192.0.2.5                  | 198.51.100.9 | NORMAL",
                "::ffff:10.0.0.1 | X-Forwarded-For: [2001:db8::1:2]:80   | 2001:db8:0:0::/64 | NORMAL"
            })
    void onlyTrustedCallersBehindTrustedProxiesMayRaisePriority(
            String peer, String header, String tenant, Priority priority) {
        start("quota.per-key=9/s", "trust.proxies=10.0.0.0/8", "trust.callers=198.51.100.0/24");
        RequestContext context =
                classify(new Request("GET", "/", peer, List.of(header, "Loadline-Priority: Critical")));
        assertThat(context.tenant()).isEqualTo(tenant);
        assertThat(context.priority()).isEqualTo(priority);
    }

    @Test
    void readsTheForwardedHeaderFromTheRight() {
        start("quota.per-key=9/s", "trust.proxies=192.0.2.1", "trust.header=Forwarded");
        assertThat(classify(get("/", "Forwarded: for=\"oops, proto=https;For=\"198.51.100.9:4711\""))
                        .tenant())
                .isEqualTo("198.51.100.9");
    }

    @ParameterizedTest
    @CsvSource({
        "/, Accept: x, 3000",
        "/slow, Accept: x, 5000",
        "/, Loadline-Timeout: 250, 250",
        "/, Loadline-Timeout: 1h, 3000",
        "/, grpc-timeout: 1S, 1000",
        "/, x-envoy-expected-rq-timeout-ms: 0, 3000",
        "/, Loadline-Timeout: soon, 3000"
    })
    void theEarliestDeadlineWins(String path, String header, long millis) {
        start(
                "trust.callers=192.0.2.1",
                "deadline.default=3s",
                "deadline.max=5s",
                "routes.slow.path=/slow",
                "routes.slow.timeout=1m");
        assertThat(classify(get(path, header)).deadline().remaining()).isEqualTo(ofMillis(millis));
    }

    @Test
    void probesPassUnderACapOfTheirOwn() {
        start("limit.fixed=1", "queue.size=0");
        hold();
        assertThat(Stream.generate(() -> gate.admit(get("/healthz"))).limit(100).filter(Permit.class::isInstance))
                .hasSize(16);
    }
}
