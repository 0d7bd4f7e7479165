package dev.loadline.shedding;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Priority;
import dev.loadline.core.Rate;
import dev.loadline.core.RequestContext;
import dev.loadline.core.internal.Checks;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The settings of one route: the typed form of the {@code routes.NAME.*} keys. */
public final class RouteBuilder {
    private static final String ANY_METHOD = "(?i)any|all|\\*";

    private static final String STANDARD_METHOD = "GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|TRACE|CONNECT|QUERY";

    private final String name;
    private List<PathPattern> paths = List.of();
    private Set<String> methods = Set.of();
    private @Nullable Priority priority;

    @Nullable
    Duration timeout;

    @Nullable
    Rate quota;

    private boolean exempt;
    private boolean stream;

    RouteBuilder(String name) {
        this.name = Checks.token("a route's name", name);
        Checks.require(
                !name.equals(RequestContext.DEFAULT_ROUTE),
                "the route name '" + name + "' is kept for requests that match no route");
    }

    RouteBuilder(RouteBuilder from) {
        name = from.name;
        paths = from.paths;
        methods = from.methods;
        priority = from.priority;
        timeout = from.timeout;
        quota = from.quota;
        exempt = from.exempt;
        stream = from.stream;
    }

    /** In a pattern, {@code *} is one segment and {@code **} any number. The most specific pattern wins. */
    public RouteBuilder path(String... patterns) {
        paths = Stream.of(patterns).map(PathPattern::parse).distinct().toList();
        return this;
    }

    /** Without this, any method matches. HEAD goes with GET. */
    public RouteBuilder methods(String... methods) {
        this.methods = Stream.of(methods)
                .filter(method -> !method.matches(ANY_METHOD))
                .map(method -> Checks.token("between commas, each of " + key("methods"), method)
                        .toUpperCase(Locale.ROOT))
                .collect(Collectors.toUnmodifiableSet());
        Checks.require(
                this.methods.isEmpty() || Stream.of(methods).noneMatch(method -> method.matches(ANY_METHOD)),
                key("methods") + " lists methods as well as any");
        this.methods.stream()
                .filter(method -> !method.matches(STANDARD_METHOD))
                .forEach(method -> LoggerFactory.getLogger(Gate.class)
                        .warn("{} has {}, which is no standard HTTP method", key("methods"), method));
        return this;
    }

    public RouteBuilder priority(Priority priority) {
        this.priority = requireNonNull(priority);
        return this;
    }

    /** Replaces the default deadline on this route. */
    public RouteBuilder timeout(Duration timeout) {
        this.timeout = Checks.positive(key("timeout"), timeout);
        return this;
    }

    /** A quota for each key on this route, on top of the general ones. */
    public RouteBuilder quota(Rate quota) {
        this.quota = requireNonNull(quota);
        return this;
    }

    /** Exempt requests bypass the gate altogether. */
    public RouteBuilder exempt(boolean exempt) {
        this.exempt = exempt;
        return this;
    }

    /** Streams are long-lived: they count against their own cap instead of the limit. */
    public RouteBuilder stream(boolean stream) {
        this.stream = stream;
        return this;
    }

    Route build() {
        Checks.require(
                !paths.isEmpty(),
                key("path") + " is missing: the route would match nothing. Letter case counts in its name");
        Checks.require(
                !exempt || (quota == null && timeout == null && !stream),
                key("exempt") + " bypasses the gate, so the route cannot also have a quota or timeout, or be a stream");
        return new Route(name, paths, methods, priority, timeout, quota, exempt, stream);
    }

    private String key(String setting) {
        return "routes." + name + "." + setting;
    }
}
