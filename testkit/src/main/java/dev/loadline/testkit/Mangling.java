package dev.loadline.testkit;

import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Text that is almost valid, for fuzzing a parser. */
public final class Mangling {
    private static final List<String> AWKWARD = List.of(
            "",
            " ",
            "\t",
            "\r\n",
            "\0",
            ",",
            ";",
            ":",
            ".",
            "..",
            "/",
            "\\",
            "\"",
            "[",
            "]",
            "%",
            "%2",
            "=",
            "-",
            "+",
            "*",
            "0",
            "9".repeat(19),
            "9".repeat(41),
            "1e9",
            "\u0130",
            "\u0663",
            "\u00a0",
            "\ud800",
            "\ufeff");

    private Mangling() {}

    /** One of the samples after up to four edits: something awkward put in, a part cut out or repeated, or another sample spliced in. */
    public static String of(long seed, String... samples) {
        RandomGenerator random = new SplittableRandom(seed);
        StringBuilder text = new StringBuilder(samples[random.nextInt(samples.length)]);
        for (int edits = random.nextInt(5); edits > 0; edits--) {
            int from = random.nextInt(text.length() + 1);
            int to = Math.min(text.length(), from + random.nextInt(4));
            text.replace(
                    from,
                    to,
                    switch (random.nextInt(4)) {
                        case 0 -> samples[random.nextInt(samples.length)];
                        case 1 -> text.substring(from, to).repeat(random.nextInt(10) == 0 ? 2000 : 2);
                        default -> AWKWARD.get(random.nextInt(AWKWARD.size()));
                    });
        }
        return text.toString();
    }
}
