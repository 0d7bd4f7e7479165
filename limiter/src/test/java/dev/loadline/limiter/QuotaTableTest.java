package dev.loadline.limiter;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.Rate;
import dev.loadline.testkit.VirtualTime;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QuotaTableTest {
    private final VirtualTime time = new VirtualTime();
    private final QuotaTable table = new QuotaTable(1000, time);
    private final List<Quota> tenASecond = List.of(new Quota("q", Rate.perSecond(10), true));

    private long drain(List<Quota> quotas, String key) {
        return Stream.generate(() -> table.tryTake(quotas, key) == null)
                .takeWhile(taken -> taken)
                .count();
    }

    @Test
    void aBucketThatIdlesForAYearIsExactlyFull() {
        assertThat(drain(tenASecond, "a")).isEqualTo(10);
        time.advance(ofDays(365));
        assertThat(drain(tenASecond, "a")).isEqualTo(10);
    }

    @Test
    void aRefusalTakesFromNoQuotaAndNamesTheLongestWait() {
        List<Quota> both = List.of(tenASecond.get(0), new Quota("total", new Rate(3, ofMinutes(3)), false));
        assertThat(drain(both, "a")).isEqualTo(3);
        assertThat(table.tryTake(both, "b").retryAfter()).isEqualTo(ofMinutes(1));
        assertThat(drain(tenASecond, "a")).isEqualTo(7);
    }

    @Test
    void aMillionKeysNeitherGrowTheTableNorRefillAHeavyUser() {
        drain(tenASecond, "heavy");
        int passed = 0;
        for (int i = 0; i < 1_000_000; i++) {
            table.tryTake(tenASecond, "key" + i);
            passed += i % 100 == 0 && table.tryTake(tenASecond, "heavy") == null ? 1 : 0;
        }
        assertThat(table.size()).isLessThanOrEqualTo(1000);
        assertThat(passed).isZero();
    }

    @Test
    void longKeysThatDifferOnlyAtTheEndAreDistinct() {
        drain(tenASecond, "x".repeat(5000) + "a");
        assertThat(drain(tenASecond, "x".repeat(5000) + "b")).isEqualTo(10);
    }
}
