package dev.loadline.retry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loadline.retry.internal.RetryAfter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallerSettingsTest {
    @Test
    void theMostSpecificHostWinsAndLookalikesGetNothing() {
        Caller caller = Caller.builder()
                .settings(Map.of(
                        "client.propagate-to",
                        " *.Internal, [::1]:81, stock ,",
                        "clients.all.hosts",
                        "*.internal",
                        "clients.pay.hosts",
                        "pay.internal",
                        "clients.admin.hosts",
                        "pay.internal:9000",
                        "clients.pay.hedge",
                        "P99.5",
                        "routes.a.path",
                        "/the-gates"))
                .build();
        assertThat(caller.toHost("PAY.internal.", 80)).isSameAs(caller.to("pay"));
        assertThat(caller.toHost("pay.internal", 9000)).isSameAs(caller.to("admin"));
        assertThat(caller.toHost("a.b.internal", 80)).isSameAs(caller.to("all"));
        assertThat(caller.toHost("pay", 80)).isSameAs(caller.to("pay"));
        assertThat(caller.toHost("example.com", 80)).isSameAs(caller.to("example.com:80"));
        assertThat(List.of("a.internal", "stock", "::1", "[::1]")).allMatch(host -> caller.propagatesTo(host, 81));
        assertThat(List.of("notinternal", "a.internal.example.com", "stock.example.com", "::1"))
                .noneMatch(host -> caller.propagatesTo(host, 80));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "clients.a.timout | 1s | clients.a.timeout?",
                "clinets.a.timeout | 1s | clients.a.timeout?",
                "clients.a.attempts | 0 | from 1 to 10",
                "clients.a.hedge | 95 | percentile",
                "clients.a.timeout | 0 | longer than zero",
                "client.propagate-to | http://a/ | no scheme",
                "clients.default.hosts | a | all destinations"
            })
    void badSettingsNameTheirCause(String key, String value, String message) {
        assertThatThrownBy(() -> Caller.builder().settings(Map.of(key, value)).build())
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "2.5 | 2500",
                "3, 30 | 30000",
                "-1 | 0",
                "'' | 0",
                "1111111111111111111111111 | 3153600000000",
                "Sun, 06 Nov 1994 08:49:37 GMT | 7000",
                "Sunday, 06-Nov-94 08:49:37 GMT | 7000",
                "Sun Nov  6 08:49:37 1994 | 7000",
                "Sun, 06 Nov 1994 08:00:00 GMT | 0"
            })
    void retryAfter(String value, long millis) {
        assertThat(RetryAfter.nanos(value, "Sun, 06 Nov 1994 08:49:30 GMT") / 1_000_000)
                .isEqualTo(millis);
    }
}
