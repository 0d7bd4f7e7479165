package dev.loadline.shedding;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.loadline.core.Deadline;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.core.RetryMark;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Faults;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The first stage: turns a transport's request into a context, and picks its way through the gate. */
final class Intake {
    private static final Set<String> PROBES = Set.of(
            "/healthz",
            "/livez",
            "/readyz",
            "/actuator/health",
            "/actuator/health/liveness",
            "/actuator/health/readiness");

    private final Routes routes;
    private final List<RoutePath> paths;
    private final Trust trust;
    private final Claims claims;
    private final @Nullable QuotaKey key;
    private final @Nullable Duration defaultTimeout;
    private final @Nullable Duration maxTimeout;
    private final @Nullable Classifier classifier;
    private final Time time;
    private final Faults faults = new Faults(Gate.class, "The classifier");

    Intake(GateBuilder settings, List<Route> routes, @Nullable QuotaKey key, Tally tally) {
        this.routes = new Routes(routes);
        this.paths = routes.stream()
                .flatMap(route -> route.paths().stream()
                        .map(path -> new RoutePath(route.name(), path.segments(), route.methods())))
                .toList();
        this.trust = new Trust(
                requireNonNullElse(settings.proxies, AddressRanges.NONE), settings.forwardingHeader, settings.callers);
        this.claims = new Claims(trust, tally);
        this.key = key;
        this.defaultTimeout = settings.defaultDeadline;
        this.maxTimeout = settings.maxDeadline;
        this.classifier = settings.classifier;
        this.time = settings.time;
    }

    /** A disguised path still owes its route's quota, but gains nothing from the route. */
    Route route(Routes.Match match, @Nullable Handler handler) {
        Route route = handler == null ? match.route() : match.route().servedBy(handler, match.broad());
        if (!match.disguised()) {
            return route;
        }
        Priority priority = route.priority().isAbove(Priority.NORMAL) ? Priority.NORMAL : route.priority();
        return new Route(
                route.name(), route.paths(), route.methods(), priority, route.timeout(), route.quota(), false, false);
    }

    Routes.Match match(InboundRequest request) {
        return routes.match(request.method(), request.path());
    }

    List<RoutePath> paths() {
        return paths;
    }

    static boolean isProbe(InboundRequest request, Routes.Match match, @Nullable Handler handler) {
        if (match.literal()) {
            return false;
        }
        return (handler != null && handler.kind() == Handler.Kind.PROBE)
                || (PROBES.contains(request.path())
                        && (request.method().equals("GET") || request.method().equals("HEAD")));
    }

    RequestContext classify(InboundRequest request, Route route, long queuedNanos) {
        Duration timeout = Claims.shorter(Claims.shorter(claims.timeout(request), request.timeout()), timeout(route));
        RequestContext proposed = new RequestContext(
                route.name(),
                claims.priority(request, route.priority()),
                deadline(timeout, queuedNanos),
                key == null ? null : key.of(request, trust),
                claims.attempt(request),
                new RetryMark());
        if (classifier == null) {
            return proposed;
        }
        try {
            return requireNonNull(classifier.classify(request, proposed), "the classifier's result")
                    .withRetryMark(proposed.retryMark());
        } catch (RuntimeException | Error e) {
            faults.report(e);
            return proposed;
        }
    }

    /** Gives work from plain code the default deadline if it has none, and holds it to the longest. */
    RequestContext bound(RequestContext work) {
        Duration timeout = work.deadline().isFinite() ? maxTimeout : timeout(Route.DEFAULT);
        return timeout == null ? work : work.withDeadline(work.deadline().earliest(Deadline.after(timeout, time)));
    }

    Deadline ownDeadline(Route route, long queuedNanos) {
        return deadline(timeout(route), queuedNanos);
    }

    private Deadline deadline(@Nullable Duration timeout, long queuedNanos) {
        return timeout == null ? Deadline.none() : Deadline.after(timeout.minusNanos(Math.max(0, queuedNanos)), time);
    }

    /** The general deadlines are meant for ordinary requests; they would cut every stream short. */
    private @Nullable Duration timeout(Route route) {
        if (route.stream()) {
            return route.timeout();
        }
        return Claims.shorter(route.timeout() == null ? defaultTimeout : route.timeout(), maxTimeout);
    }

    /** Fairness needs a tenant even where no quota does. Reading an address is slow, so it is left until then. */
    @Nullable
    String addressOf(InboundRequest request) {
        return trust.addressKey(request);
    }

    boolean awaitsPrincipal(RequestContext context) {
        return key == QuotaKey.PRINCIPAL && context.tenant() == null;
    }

    /**
     * A number shared by requests that probably do the same work: those with the same route, method and handler, or else first two words of the path. A segment with a digit is taken for an identifier or a version, and skipped.
     */
    static int kind(InboundRequest request, RequestContext context, @Nullable Handler handler) {
        int kind = 31 * context.route().hashCode() + request.method().hashCode();
        if (handler != null) {
            return 31 * kind + handler.name().hashCode();
        }
        String path = request.path();
        int words = 0;
        int word = 0;
        boolean identifier = false;
        for (int i = 0; i <= path.length() && words < 2; i++) {
            char c = i < path.length() ? path.charAt(i) : '/';
            if (c != '/') {
                word = 31 * word + c;
                identifier |= c >= '0' && c <= '9';
                continue;
            }
            if (word != 0 && !identifier) {
                kind = 31 * kind + word;
                words++;
            }
            word = 0;
            identifier = false;
        }
        return kind;
    }
}
