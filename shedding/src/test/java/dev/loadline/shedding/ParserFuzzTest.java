package dev.loadline.shedding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.Headers;
import dev.loadline.core.Priority;
import dev.loadline.core.internal.Durations;
import dev.loadline.testkit.Mangling;
import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** For a longer run: {@code -Djqwik.tries.default=1000000}. */
class ParserFuzzTest extends GateFixture {
    private static final Duration CENTURY = Duration.ofDays(36_500);

    @Provide
    Arbitrary<Long> seeds() {
        return Arbitraries.randomValue(Random::nextLong);
    }

    @Property(seed = "1", edgeCases = EdgeCasesMode.NONE)
    void aDurationIsReadWithinBoundsOrNotAtAll(@ForAll("seeds") long seed) {
        String text = Mangling.of(seed, "250ms", "1.5 S", "7", "1d", "99999999H", "5m");
        Stream.of(Durations.parse(text), Headers.parseGrpcTimeout(text), Headers.parseEnvoyTimeout(text))
                .flatMap(Optional::stream)
                .forEach(duration -> assertThat(duration).as(text).isBetween(Duration.ZERO, CENTURY));
    }

    @Property(seed = "1", edgeCases = EdgeCasesMode.NONE)
    void aRateIsRefusedByNameOrWorks(@ForAll("seeds") long seed) {
        String text = Mangling.of(seed, "50/s", "1000/1m", "1/2500ms", "1 / 1.5d", "999999999999999999/99999d");
        if (starts("quota.total=" + text)) {
            classify(get("/"));
            assertThat(send(Priority.NORMAL)).as(text).isCompleted();
        }
    }

    @Property(seed = "1", edgeCases = EdgeCasesMode.NONE)
    void anAddressRangeOrAPathPatternIsRefusedByNameOrWorks(@ForAll("seeds") long seed) {
        String setting = seed % 2 == 0
                ? "trust.callers=" + Mangling.of(seed, "10.0.0.0/8", "fd00::/8", "::ffff:1.2.3.4/100", "192.0.2.1")
                : "routes.a.path=" + Mangling.of(seed, "/a/*/b", "/**/c, /d", "/");
        if (starts(setting)) {
            assertThat(classify(get("/a/x/b", "Loadline-Priority: low")).priority())
                    .isEqualTo(Priority.LOW);
        }
    }

    private boolean starts(String setting) {
        try {
            start(setting);
            return true;
        } catch (IllegalArgumentException e) {
            assertThat(e).hasMessageContaining(setting.split("=", 2)[0]);
            return false;
        }
    }

    @Property(seed = "1", edgeCases = EdgeCasesMode.NONE)
    void nothingThatAClientWritesChangesTheAddressThatTheProxyAdded(@ForAll("seeds") long seed) {
        String theirs = Mangling.of(
                seed,
                "for=\"[2001:db8::1]:80\";by=x",
                "1.2.3.4:80, ::1",
                "for=_hidden, for=\"a\\\"b\"",
                "[fe80::1%eth0]");
        for (String[] added :
                new String[][] {{"X-Forwarded-For", "198.51.100.7"}, {"Forwarded", "for=198.51.100.7;proto=https"}}) {
            start("trust.proxies=192.0.2.0/24", "trust.header=" + added[0], "quota.per-key=9/s");
            assertThat(classify(get("/", added[0] + ": " + theirs + ", " + added[1]))
                            .tenant())
                    .as(theirs)
                    .isEqualTo("198.51.100.7");
            assertThat(classify(get("/", added[0] + ": " + theirs)).tenant())
                    .as(theirs)
                    .matches("[\\d.]{7,15}|[\\da-f:]{9,21}/64");
        }
    }

    @Property(seed = "1", edgeCases = EdgeCasesMode.NONE)
    void noPathWithDotSegmentsGainsARoutesPriority(@ForAll("seeds") long seed) {
        String path = Mangling.of(seed, "/pay/1", "/x/../pay/2", "/pay/..;/admin", "//pay;v=1/./3");
        start("routes.pay.path=/pay/**/*/**, /**/9/**/9/**", "routes.pay.priority=critical");
        boolean dotted = Stream.of(path.split("/", -1)).anyMatch(segment -> segment.matches("(?s)\\.\\.?(;.*)?"));
        assertThat(classify(get(path)).priority() == Priority.CRITICAL && dotted)
                .as(path)
                .isFalse();
    }
}
