package dev.loadline.shedding;

import dev.loadline.core.Priority;
import dev.loadline.core.Rate;
import dev.loadline.core.RequestContext;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A named group of requests, and what they get. No methods means any method. */
record Route(
        String name,
        List<PathPattern> paths,
        Set<String> methods,
        Priority priority,
        @Nullable Duration timeout,
        @Nullable Rate quota,
        boolean exempt,
        boolean stream) {
    static final Route DEFAULT =
            new Route(RequestContext.DEFAULT_ROUTE, List.of(), Set.of(), Priority.NORMAL, null, null, false, false);

    /** HEAD goes with GET, since servers run the same handler for both. */
    boolean accepts(String method) {
        return methods.isEmpty() || methods.contains(method) || (method.equals("HEAD") && methods.contains("GET"));
    }
}
