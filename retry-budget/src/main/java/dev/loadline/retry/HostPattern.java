package dev.loadline.retry;

import dev.loadline.core.internal.Checks;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A host as the request spells it; nothing is ever resolved.
 *
 * @param name a host, or {@code *.} and a domain for any host under it
 * @param port zero for any
 */
record HostPattern(String name, int port) {

    private static final Pattern FORM =
            Pattern.compile("((?:\\*\\.)?[\\w-][\\w.-]*|\\[[\\p{XDigit}:.]+])(?::([1-9]\\d{0,4}))?");

    static List<HostPattern> parse(String setting, String... patterns) {
        return Stream.of(patterns)
                .map(text -> {
                    Matcher form = FORM.matcher(text.strip());
                    Checks.require(
                            form.matches() && (form.group(2) == null || Integer.parseInt(form.group(2)) <= 65_535),
                            setting
                                    + " takes hosts such as stock, stock:8080, *.internal or [::1], with no scheme or path, got '"
                                    + text + "'");
                    return new HostPattern(
                            plain(form.group(1)), form.group(2) == null ? 0 : Integer.parseInt(form.group(2)));
                })
                .toList();
    }

    /** In lower case, and without a final dot or the brackets of IPv6. */
    static String plain(String host) {
        int end = host.length() - (host.endsWith(".") || host.endsWith("]") ? 1 : 0);
        return host.substring(host.startsWith("[") ? 1 : 0, end).toLowerCase(Locale.ROOT);
    }

    boolean isWild() {
        return name.startsWith("*");
    }
}
