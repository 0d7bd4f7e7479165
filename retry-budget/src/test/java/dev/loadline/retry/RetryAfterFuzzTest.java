package dev.loadline.retry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.retry.internal.RetryAfter;
import dev.loadline.testkit.Mangling;
import java.time.Duration;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class RetryAfterFuzzTest {
    private static final String[] SAMPLES = {
        "120",
        "1.5, 3",
        "Sun, 06 Nov 1994 08:49:37 GMT",
        "Sunday, 06-Nov-94 08:49:37 GMT",
        "Sun Nov  6 08:49:37 +999999999"
    };

    @Provide
    Arbitrary<Long> seeds() {
        return Arbitraries.randomValue(Random::nextLong);
    }

    @Property(seed = "1")
    void whateverAServerSendsTheWaitIsWithinBounds(@ForAll("seeds") long seed) {
        String value = Mangling.of(seed, SAMPLES);
        String date = Mangling.of(~seed, SAMPLES);
        assertThat(RetryAfter.nanos(value, date))
                .as("%s at %s", value, date)
                .isBetween(0L, Duration.ofDays(36_500).toNanos());
    }
}
