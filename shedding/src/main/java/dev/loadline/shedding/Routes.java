package dev.loadline.shedding;

import dev.loadline.core.internal.Checks;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds a request's route. The patterns form a tree whose branches are all followed at once, so the cost grows with the
 * length of the path and not with the number of routes, and no path can cause backtracking.
 */
final class Routes {
    private final Node root = new Node(false);
    private final boolean empty;

    /**
     * @param literal the route names exactly this path, with no wildcard
     * @param broad it matched by {@code **}
     * @param disguised the path had dot segments or parameters, so the application may read it otherwise
     */
    record Match(Route route, boolean literal, boolean broad, boolean disguised) {
        static final Match NONE = new Match(Route.DEFAULT, false, false, false);
    }

    private record Entry(Route route, PathPattern pattern, boolean literal, int order) {}

    private static final class Node {
        final Map<String, Node> children = new HashMap<>();
        final List<Entry> entries = new ArrayList<>();
        final boolean repeats;

        Node(boolean repeats) {
            this.repeats = repeats;
        }
    }

    Routes(List<Route> routes) {
        this.empty = routes.isEmpty();
        List<Entry> sorted = routes.stream()
                .flatMap(route -> route.paths().stream().map(path -> new Entry(route, path, path.isLiteral(), 0)))
                .sorted(Comparator.comparing(Entry::pattern, PathPattern.MOST_SPECIFIC_FIRST)
                        .thenComparing(entry -> entry.route().methods().isEmpty())
                        .thenComparing(entry -> !entry.route().methods().contains("HEAD"))
                        .thenComparing(entry -> entry.route().name()))
                .toList();
        for (int order = 0; order < sorted.size(); order++) {
            Entry entry = sorted.get(order);
            add(new Entry(entry.route(), entry.pattern(), entry.literal(), order));
        }
    }

    private void add(Entry entry) {
        Node node = root;
        for (String segment : entry.pattern().segments()) {
            node = node.children.computeIfAbsent(segment, unused -> new Node(segment.equals(PathPattern.ANY)));
        }
        Set<String> methods = entry.route().methods();
        for (Entry other : node.entries) {
            Set<String> others = other.route().methods();
            Checks.require(
                    !methods.equals(others) && Collections.disjoint(methods, others),
                    "routes." + other.route().name() + ".path and routes."
                            + entry.route().name() + ".path both claim " + entry.pattern() + " for the same method");
        }
        node.entries.add(entry);
    }

    /** Empty segments and {@code ;parameters} are ignored, and dot segments resolved, as servers do. */
    Match match(String method, String path) {
        if (empty) {
            return Match.NONE;
        }
        List<String> segments = new ArrayList<>();
        boolean disguised = false;
        for (int start = 0, end; start < path.length(); start = end + 1) {
            end = path.indexOf('/', start);
            end = end < 0 ? path.length() : end;
            String raw = path.substring(start, end);
            int parameters = raw.indexOf(';');
            String segment = parameters < 0 ? raw : raw.substring(0, parameters);
            disguised |= parameters >= 0;
            if (segment.equals(".") || segment.equals("..")) {
                disguised = true;
                if (segment.equals("..") && !segments.isEmpty()) {
                    segments.remove(segments.size() - 1);
                }
            } else if (!segment.isEmpty()) {
                segments.add(segment);
            }
        }
        Entry best = null;
        for (Node node : follow(segments)) {
            for (Entry entry : node.entries) {
                if (entry.route().accepts(method) && (best == null || entry.order() < best.order())) {
                    best = entry;
                }
            }
        }
        return best == null
                ? Match.NONE
                : new Match(
                        best.route(), best.literal(), best.pattern().segments().contains(PathPattern.ANY), disguised);
    }

    private List<Node> follow(List<String> segments) {
        List<Node> reached = new ArrayList<>(4);
        List<Node> next = new ArrayList<>(4);
        reach(root, reached);
        for (int i = 0; i < segments.size() && !reached.isEmpty(); i++) {
            for (int j = 0; j < reached.size(); j++) {
                Node node = reached.get(j);
                reach(node.repeats ? node : null, next);
                reach(node.children.get(segments.get(i)), next);
                reach(node.children.get(PathPattern.ONE), next);
            }
            List<Node> spare = reached;
            reached = next;
            next = spare;
            next.clear();
        }
        return reached;
    }

    private static void reach(@Nullable Node node, List<Node> reached) {
        if (node != null && !reached.contains(node)) {
            reached.add(node);
            reach(node.children.get(PathPattern.ANY), reached);
        }
    }
}
