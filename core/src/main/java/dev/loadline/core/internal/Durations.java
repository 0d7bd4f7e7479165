package dev.loadline.core.internal;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The one spelling of durations, in settings and on the wire. */
public final class Durations {
    /** Far enough to mean "never", near enough that sums and differences of clock readings cannot overflow. */
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private static final Pattern FORM = Pattern.compile("(\\d{1,40}(?:\\.\\d{1,40})?) *([a-z]{0,3})");
    private static final Map<String, TimeUnit> UNITS = Map.of(
            "ns", TimeUnit.NANOSECONDS,
            "us", TimeUnit.MICROSECONDS,
            "", TimeUnit.MILLISECONDS,
            "ms", TimeUnit.MILLISECONDS,
            "s", TimeUnit.SECONDS,
            "m", TimeUnit.MINUTES,
            "min", TimeUnit.MINUTES,
            "h", TimeUnit.HOURS,
            "d", TimeUnit.DAYS);

    private Durations() {}

    /** Reads {@code 250ms}, {@code 1.5s} and the like, in any letter case. A bare number is milliseconds. */
    public static Optional<Duration> parse(String text) {
        Matcher form = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        TimeUnit unit = form.matches() ? UNITS.get(form.group(2)) : null;
        if (unit == null) {
            return Optional.empty();
        }
        BigDecimal nanos = new BigDecimal(form.group(1)).multiply(BigDecimal.valueOf(unit.toNanos(1)));
        return Optional.of(Duration.ofNanos(
                nanos.min(BigDecimal.valueOf(LONGEST.toNanos())).longValue()));
    }

    /** The duration in nanoseconds, held between zero and a century. */
    public static long clampedNanos(Duration duration) {
        return Math.max(0, Math.min(TimeUnit.NANOSECONDS.convert(duration), LONGEST.toNanos()));
    }
}
