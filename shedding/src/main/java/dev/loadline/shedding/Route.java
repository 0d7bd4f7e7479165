package dev.loadline.shedding;

import static java.util.Objects.requireNonNullElse;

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
        @Nullable Priority givenPriority,
        @Nullable Duration timeout,
        @Nullable Rate quota,
        boolean exempt,
        boolean stream) {
    static final Route DEFAULT =
            new Route(RequestContext.DEFAULT_ROUTE, List.of(), Set.of(), null, null, null, false, false);

    /** HEAD goes with GET, since servers run the same handler for both. */
    boolean accepts(String method) {
        return methods.isEmpty() || methods.contains(method) || (method.equals("HEAD") && methods.contains("GET"));
    }

    Priority priority() {
        return requireNonNullElse(givenPriority, Priority.NORMAL);
    }

    /** Fills in what the handler says. Its word comes first where the route is {@code broad}. */
    Route servedBy(Handler handler, boolean broad) {
        return new Route(
                paths.isEmpty() ? handler.name() : name,
                paths,
                methods,
                broad ? first(handler.priority(), givenPriority) : first(givenPriority, handler.priority()),
                broad ? first(handler.timeout(), timeout) : first(timeout, handler.timeout()),
                quota,
                exempt,
                stream || handler.kind() == Handler.Kind.STREAM);
    }

    private static <T> @Nullable T first(@Nullable T preferred, @Nullable T other) {
        return preferred != null ? preferred : other;
    }
}
