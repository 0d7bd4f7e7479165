package dev.loadline.spring;

import dev.loadline.shedding.Handler;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.web.util.pattern.PathPattern;

/**
 * Finds a request's controller method by its pattern and HTTP method alone. Spring's own look-up may read the body and
 * change the request, which must not happen ahead of security, and it would be paid for by every refusal.
 */
final class HandlerTable {
    private static final PathContainer.Options DECODED = PathContainer.Options.create('/', false);
    private static final Comparator<Entry> BEST_FIRST = Comparator.comparing(
                    Entry::pattern, PathPattern.SPECIFICITY_COMPARATOR)
            .thenComparing(entry -> entry.method().isEmpty())
            .thenComparing(entry -> !entry.method().equals("HEAD"));

    private volatile Map<String, List<Entry>> byPrefix = Map.of();
    private volatile int longestPrefix;

    /** An empty method stands for any. */
    record Entry(PathPattern pattern, String method, Handler handler) {
        boolean accepts(String asked) {
            return method.isEmpty() || method.equals(asked) || (asked.equals("HEAD") && method.equals("GET"));
        }

        /** The whole segments before the first that is not plain text. */
        private String prefix() {
            return pattern.getPatternString().replaceFirst("/[^/]*[{*?].*", "");
        }
    }

    void fill(Collection<Entry> entries) {
        Map<String, List<Entry>> grouped =
                entries.stream().sorted(BEST_FIRST).collect(Collectors.groupingBy(Entry::prefix));
        longestPrefix = grouped.keySet().stream().mapToInt(String::length).max().orElse(0);
        byPrefix = grouped;
    }

    @Nullable
    Handler find(String method, String path) {
        for (Entry entry : byPrefix.getOrDefault(path, List.of())) {
            if (!entry.pattern().hasPatternSyntax() && entry.accepts(method)) {
                return entry.handler();
            }
        }
        Entry best = null;
        PathContainer segments = null;
        for (int end = Math.min(path.length(), longestPrefix); end >= 0; end--) {
            if (end < path.length() && path.charAt(end) != '/') {
                continue;
            }
            for (Entry entry : byPrefix.getOrDefault(path.substring(0, end), List.of())) {
                if (entry.accepts(method) && (best == null || BEST_FIRST.compare(entry, best) < 0)) {
                    segments = segments == null ? PathContainer.parsePath(path, DECODED) : segments;
                    best = entry.pattern().matches(segments) ? entry : best;
                }
            }
        }
        return best == null ? null : best.handler();
    }
}
