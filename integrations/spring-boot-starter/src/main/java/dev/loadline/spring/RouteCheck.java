package dev.loadline.spring;

import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateListener;
import dev.loadline.shedding.Mode;
import dev.loadline.shedding.RoutePath;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns of routes that match no controller method. It is no error, since a functional endpoint or a servlet may serve them. */
record RouteCheck(Gate gate, Collection<HandlerTable.Entry> handlers) implements GateListener {
    private static final Logger LOG = LoggerFactory.getLogger(Loadline.class);

    @Override
    public void onSettingsChanged(Mode mode) {
        run();
    }

    void run() {
        for (RoutePath route : gate.routes()) {
            if (handlers.stream().noneMatch(entry -> overlaps(route, entry))) {
                LOG.warn(
                        "loadline.routes.{}.path: /{} matches no controller method{}. That is a mistake, unless something else serves it.",
                        route.route(),
                        String.join("/", route.segments()),
                        route.methods().isEmpty() ? "" : " for " + route.methods());
            }
        }
    }

    private static boolean overlaps(RoutePath route, HandlerTable.Entry entry) {
        List<String> segments = Stream.of(entry.pattern().getPatternString().split("/", -1))
                .filter(segment -> !segment.isEmpty())
                .map(segment -> segment.equals("**") || segment.startsWith("{*")
                        ? "**"
                        : segment.matches(".*[{*?].*") ? "*" : segment)
                .toList();
        return (route.methods().isEmpty() || route.methods().stream().anyMatch(entry::accepts))
                && overlap(route.segments(), segments);
    }

    /** Whether some path matches both. */
    private static boolean overlap(List<String> a, List<String> b) {
        if (a.isEmpty() || b.isEmpty()) {
            return Stream.concat(a.stream(), b.stream()).allMatch("**"::equals);
        }
        List<String> restOfA = a.subList(1, a.size());
        List<String> restOfB = b.subList(1, b.size());
        if (a.get(0).equals("**") || b.get(0).equals("**")) {
            return overlap(restOfA, b) || overlap(a, restOfB);
        }
        return (a.get(0).equals("*") || b.get(0).equals("*") || a.get(0).equals(b.get(0))) && overlap(restOfA, restOfB);
    }
}
