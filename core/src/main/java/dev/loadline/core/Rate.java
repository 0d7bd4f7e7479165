package dev.loadline.core;

import dev.loadline.core.internal.Durations;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** So many requests per period. The whole amount may be spent at once; it comes back evenly over the period. */
public record Rate(long amount, Duration period) {
    private static final Pattern FORM = Pattern.compile("(\\d{1,18}) */ *(\\d?)(.+)");

    public Rate {
        if (amount < 1 || amount > Durations.clampedNanos(period)) {
            throw new IllegalArgumentException(
                    "a rate needs at least 1 request per period and at most 1 per nanosecond, got " + amount + " per "
                            + period);
        }
    }

    public static Rate perSecond(long amount) {
        return new Rate(amount, Duration.ofSeconds(1));
    }

    /** Reads {@code 50/s}, {@code 1000/1m} or {@code 1/2500ms}. */
    public static Optional<Rate> parse(String text) {
        Matcher form = FORM.matcher(text.strip());
        // "50/10" has no unit. Reading it as milliseconds would be a guess, and a thousandfold error if wrong.
        if (!form.matches() || !Character.isLetter(form.group().charAt(form.end() - 1))) {
            return Optional.empty();
        }
        long amount = Long.parseLong(form.group(1));
        return Durations.parse((form.group(2).isEmpty() ? "1" : form.group(2)) + form.group(3))
                .map(period -> new Rate(amount, period));
    }
}
