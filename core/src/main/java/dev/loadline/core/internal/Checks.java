package dev.loadline.core.internal;

import java.time.Duration;
import java.util.regex.Pattern;

/** The rules for single settings. Each returns the value, or throws a message that names setting, rule and value. */
public final class Checks {
    private static final Pattern TOKEN = Pattern.compile("[\\w!#$%&'+.^`|~-]+");

    private Checks() {}

    public static int atLeast(String setting, int least, int value) {
        require(value >= least, setting + " must be at least " + least + ", got " + value);
        return value;
    }

    public static Duration positive(String setting, Duration value) {
        require(
                !value.isNegative() && !value.isZero(),
                setting + " must be longer than zero, got " + value.toMillis() + "ms");
        return value;
    }

    /** The form of HTTP's method and header names. */
    public static String token(String setting, String value) {
        require(
                TOKEN.matcher(value).matches(),
                setting + " must be one word of ASCII letters, digits, '-', '_' or '.', got '" + value + "'");
        return value;
    }

    public static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
