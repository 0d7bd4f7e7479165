package dev.loadline.shedding;

import dev.loadline.core.Priority;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a framework knows of the code that will serve a request. A matching route's settings come first, unless its path has
 * {@code **} and so is less specific.
 *
 * @param name the route name, unless a route matches. There must be a bounded number of them.
 */
public record Handler(
        String name,
        Kind kind,
        @Nullable Priority priority,
        @Nullable Duration timeout) {
    public Handler(String name, Kind kind) {
        this(name, kind, null, null);
    }

    public enum Kind {
        ORDINARY,
        /** Long-lived, as with {@code routes.NAME.stream}. */
        STREAM,
        /** Tells of the service's health, and so bypasses the gate as {@code /healthz} does. */
        PROBE
    }
}
