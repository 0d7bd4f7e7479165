package dev.loadline.shedding;

import dev.loadline.core.internal.Checks;
import java.text.Normalizer;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A route's path, as segments: literal, {@code *} or {@code **}. */
record PathPattern(List<String> segments) {
    static final String ONE = "*";
    static final String ANY = "**";

    /** More literal segments win, then fewer {@code **}, then more segments, then the earlier literal. */
    static final Comparator<PathPattern> MOST_SPECIFIC_FIRST = Comparator.<PathPattern>comparingInt(p -> -p.literals())
            .thenComparingInt(p -> Collections.frequency(p.segments, ANY))
            .thenComparingInt(p -> -p.segments.size())
            .thenComparing(PathPattern::shape);

    static PathPattern parse(String text) {
        Checks.require(text.startsWith("/"), "a path must start with '/', got '" + text + "'");
        List<String> segments = Stream.of(
                        Normalizer.normalize(text, Normalizer.Form.NFC).split("/"))
                .filter(segment -> !segment.isEmpty())
                .toList();
        for (String segment : segments) {
            Checks.require(
                    isWildcard(segment) || !segment.matches("\\.\\.?|.*([*{}?#;]|%\\p{XDigit}{2}|\\s$).*"),
                    "'" + segment + "' in the path '" + text + "' can never match: write each segment as plain, decoded"
                            + " text, or as * for any one segment, or ** for any number; separate paths by commas");
        }
        return new PathPattern(segments);
    }

    boolean isLiteral() {
        return literals() == segments.size();
    }

    private int literals() {
        return (int) segments.stream().filter(segment -> !isWildcard(segment)).count();
    }

    private String shape() {
        return segments.stream()
                .map(s -> s.equals(ANY) ? "c" : s.equals(ONE) ? "b" : "a")
                .collect(Collectors.joining());
    }

    private static boolean isWildcard(String segment) {
        return segment.equals(ONE) || segment.equals(ANY);
    }

    @Override
    public String toString() {
        return "/" + String.join("/", segments);
    }
}
