package dev.loadline.retry.internal;

import dev.loadline.core.internal.Durations;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code Retry-After} as servers really send it. What cannot be read asks for no wait. */
public final class RetryAfter {
    private static final Pattern SECONDS = Pattern.compile("[\\d., ]+");

    private RetryAfter() {}

    /** The response's {@code Date} spares us comparing two machines' clocks. */
    public static long nanos(@Nullable String value, @Nullable String date) {
        if (value == null) {
            return 0;
        }
        if (SECONDS.matcher(value).matches()) {
            // Proxies join repeated headers with commas.
            return Stream.of(value.split(","))
                    .flatMap(seconds -> Durations.parse(seconds + "s").stream())
                    .mapToLong(Duration::toNanos)
                    .max()
                    .orElse(0);
        }
        Instant now = Optional.ofNullable(date).flatMap(RetryAfter::parseDate).orElseGet(Clock.systemUTC()::instant);
        return parseDate(value)
                .map(then -> Durations.clampedNanos(Duration.between(now, then)))
                .orElse(0L);
    }

    /** The three forms of RFC 9110, less the name of the day. A two-digit year is at most 50 years ahead. */
    private static Optional<Instant> parseDate(String text) {
        DateTimeFormatter forms = new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .appendPattern("[d MMM uuuu HH:mm:ss 'GMT'][MMM d HH:mm:ss uuuu][dd-MMM-")
                .appendValueReduced(
                        ChronoField.YEAR, 2, 2, Year.now(ZoneOffset.UTC).getValue() - 49)
                .appendPattern(" HH:mm:ss 'GMT']")
                .toFormatter(Locale.US)
                .withZone(ZoneOffset.UTC);
        try {
            return Optional.of(
                    forms.parse(text.strip().replaceFirst("^\\w+,? +", "").replace("  ", " "), Instant::from));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }
}
