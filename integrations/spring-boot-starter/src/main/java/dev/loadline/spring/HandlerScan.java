package dev.loadline.spring;

import dev.loadline.core.Priority;
import dev.loadline.core.internal.Checks;
import dev.loadline.core.internal.Settings;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.Handler;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.actuate.endpoint.web.WebServerNamespace;
import org.springframework.context.ApplicationContext;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.MediaType;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.util.pattern.PathPatternParser;
import org.springframework.web.util.pattern.PatternParseException;

/** Once the application's controllers exist, reads them into the table, and starts the {@link RouteCheck}. */
final class HandlerScan implements SmartInitializingSingleton {

    private final ApplicationContext context;
    private final Gate gate;
    private final HandlerTable table;
    private final String pathPrefix;
    private final Supplier<Stream<Mapped>> mappings;

    /** What MVC's and WebFlux's mappings have in common. */
    record Mapped(Set<String> patterns, Set<RequestMethod> methods, Set<MediaType> produces, HandlerMethod code) {}

    HandlerScan(
            ApplicationContext context,
            Gate gate,
            HandlerTable table,
            String pathPrefix,
            Supplier<Stream<Mapped>> mappings) {
        this.context = context;
        this.gate = gate;
        this.table = table;
        this.pathPrefix = pathPrefix.replaceFirst("/$", "");
        this.mappings = mappings;
    }

    @Override
    public void afterSingletonsInstantiated() {
        Map<String, HandlerTable.Entry> entries = new HashMap<>();
        mappings.get().flatMap(this::entries).forEach(entry -> entries.merge(key(entry), entry, HandlerScan::merge));
        if (ClassUtils.isPresent("org.springframework.boot.actuate.endpoint.EndpointId", context.getClassLoader())) {
            Probes.paths(context)
                    .map(path -> entry(path, "GET", name -> new Handler(name, Handler.Kind.PROBE)))
                    .forEach(entry -> entries.put(key(entry), entry));
        }
        table.fill(entries.values());
        RouteCheck check = new RouteCheck(gate, entries.values());
        check.run();
        gate.addListener(check);
    }

    private Stream<HandlerTable.Entry> entries(Mapped mapped) {
        List<Loadline> notes = Stream.of(
                        mapped.code().getMethodAnnotation(Loadline.class),
                        AnnotatedElementUtils.findMergedAnnotation(mapped.code().getBeanType(), Loadline.class))
                .filter(Objects::nonNull)
                .toList();
        List<String> methods = mapped.methods().isEmpty()
                ? List.of("")
                : mapped.methods().stream().map(Enum::name).toList();
        try {
            Checks.require(notes.stream().allMatch(note -> note.priority().length <= 1), "it takes one priority");
            Priority priority = notes.stream()
                    .flatMap(note -> Stream.of(note.priority()))
                    .findFirst()
                    .orElse(null);
            Duration timeout = notes.stream()
                    .map(Loadline::timeout)
                    .filter(text -> !text.isEmpty())
                    .findFirst()
                    .map(context.getEnvironment()::resolveRequiredPlaceholders)
                    .map(text -> Checks.positive("timeout", Settings.duration(text)))
                    .orElse(null);
            Handler.Kind kind = streams(mapped) ? Handler.Kind.STREAM : Handler.Kind.ORDINARY;
            return mapped.patterns().stream()
                    .flatMap(pattern -> methods.stream()
                            .map(method -> entry(pattern, method, name -> new Handler(name, kind, priority, timeout))))
                    .toList()
                    .stream();
        } catch (IllegalArgumentException e) {
            // Only MVC's old path matcher takes such a pattern. Its requests go by the routes in the settings.
            if (e instanceof PatternParseException && notes.isEmpty()) {
                return Stream.empty();
            }
            throw new IllegalArgumentException("Bad @Loadline on " + mapped.code() + ": " + e.getMessage(), e);
        }
    }

    private HandlerTable.Entry entry(String pattern, String method, Function<String, Handler> handler) {
        String path = pathPrefix + (pattern.startsWith("/") ? "" : "/") + pattern;
        return new HandlerTable.Entry(PathPatternParser.defaultInstance.parse(path), method, handler.apply(path));
    }

    /** An emitter sets its content type only with its first event, and until then would hold a slot. */
    private static boolean streams(Mapped mapped) {
        return mapped.produces().equals(Set.of(MediaType.TEXT_EVENT_STREAM))
                || mapped.code()
                        .getMethod()
                        .getGenericReturnType()
                        .getTypeName()
                        .matches(".*\\.(SseEmitter|ServerSentEvent)\\b.*");
    }

    private static String key(HandlerTable.Entry entry) {
        return (entry.method() + " " + entry.pattern()).strip();
    }

    private static HandlerTable.Entry merge(HandlerTable.Entry one, HandlerTable.Entry other) {
        Checks.require(
                one.handler().priority() == other.handler().priority()
                        && Objects.equals(
                                one.handler().timeout(), other.handler().timeout()),
                "Several controller methods serve " + key(one)
                        + ", and Loadline tells them apart only by path and HTTP method. Give them the same @Loadline.");
        return one.handler().kind() == Handler.Kind.ORDINARY ? one : other;
    }

    /** A class of its own, because Actuator is optional. */
    private static final class Probes {
        /** Wherever they have been moved to: health with its groups, and what operators need most during an overload. */
        static Stream<String> paths(ApplicationContext context) {
            return context.getBeanProvider(PathMappedEndpoints.class).stream()
                    .flatMap(endpoints -> Stream.of("health", "prometheus", LoadlineEndpoint.ID)
                            .flatMap(id -> Stream.ofNullable(endpoints.getPath(EndpointId.of(id)))
                                    .flatMap(path -> id.equals("health")
                                            ? Stream.concat(
                                                    Stream.of(path, path + "/*"),
                                                    endpoints
                                                            .getAdditionalPaths(
                                                                    WebServerNamespace.SERVER, EndpointId.of(id))
                                                            .stream())
                                            : Stream.of(path))));
        }
    }
}
