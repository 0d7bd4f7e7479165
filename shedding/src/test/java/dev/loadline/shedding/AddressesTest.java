package dev.loadline.shedding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.testkit.Mangling;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AddressesTest {
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";

    @Test
    void dottedQuadsAreReadAsTheGrammarSays() {
        for (long seed = 0; seed < 20_000; seed++) {
            String text = Mangling.of(seed, "1.2.3.4", "255.250.0.10", "256.1.1.1", "10.0.0.260", "1.2.3.04")
                    .replace(':', '.');
            byte[] address = Addresses.parse(text);
            assertThat(address == null ? null : Addresses.key(address))
                    .as(text)
                    .isEqualTo(text.matches(OCTET + "(\\." + OCTET + "){3}") ? text : null);
        }
        assertThat(Addresses.parse("1.2.3.4:8080")).containsExactly(1, 2, 3, 4);
        assertThat(Addresses.parse("1.2.3.4:")).isNull();
    }

    @Test
    void nestedRangesInAnyOrderHoldWhatEachHolds() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            List<int[]> ranges = Stream.generate(() -> new int[] {random.nextInt(1024), 23 + random.nextInt(10)})
                    .limit(8)
                    .toList();
            AddressRanges all = new AddressRanges(
                    "test",
                    ranges.stream()
                            .map(range -> text(range[0]) + "/" + range[1])
                            .toArray(String[]::new));
            assertThat(IntStream.range(0, 1024))
                    .allMatch(host -> all.contains(Addresses.parse(text(host)))
                            == ranges.stream().anyMatch(range -> (host ^ range[0]) >> (32 - range[1]) == 0));
        }
    }

    @Test
    void theTwoFamiliesStayApart() {
        assertThat(new AddressRanges("test", "0.0.0.0/0").contains(Addresses.parse("::1")))
                .isFalse();
        assertThat(new AddressRanges("test", "::/0").contains(Addresses.parse("1.2.3.4")))
                .isFalse();
        assertThat(new AddressRanges("test", "fd00::/8", "10.0.0.0/8").contains(Addresses.parse("fdff::1")))
                .isTrue();
    }

    private static String text(int host) {
        return "200.0." + host / 256 + "." + host % 256;
    }
}
