package dev.loadline.shedding;

import static java.util.Objects.requireNonNullElse;

import dev.loadline.core.Headers;
import dev.loadline.core.Priority;
import dev.loadline.core.internal.Durations;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a request's headers say about itself, as far as it can be believed. Anything else is ignored and counted. */
final class Claims {
    private static final Logger LOG = LoggerFactory.getLogger(Gate.class);

    private final Trust trust;
    private final Tally tally;
    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    Claims(Trust trust, Tally tally) {
        this.trust = trust;
        this.tally = tally;
    }

    /** Anyone may lower their priority. Only trusted callers may raise it. */
    Priority priority(InboundRequest request, Priority ofRoute) {
        Priority claimed = read(request, Headers.PRIORITY, Headers::parsePriority);
        if (claimed == null) {
            return ofRoute;
        }
        return !claimed.isAbove(ofRoute) || believes(request, Headers.PRIORITY) ? claimed : ofRoute;
    }

    /** A later attempt only ranks lower, so anyone is believed. */
    int attempt(InboundRequest request) {
        return requireNonNullElse(read(request, Headers.ATTEMPT, Headers::parseAttempt), 1);
    }

    /** The shortest timeout that is believed. */
    @Nullable
    Duration timeout(InboundRequest request) {
        Duration shortest = null;
        Duration own = read(request, Headers.TIMEOUT, Durations::parse);
        if (own != null && believes(request, Headers.TIMEOUT)) {
            shortest = own;
        }
        Duration grpc = read(request, Headers.GRPC_TIMEOUT, Headers::parseGrpcTimeout);
        if (grpc != null && believes(request, Headers.GRPC_TIMEOUT)) {
            shortest = shorter(shortest, grpc);
        }
        Duration envoy = read(request, Headers.ENVOY_TIMEOUT, Headers::parseEnvoyTimeout);
        if (envoy != null
                && !envoy.isZero()
                && (trust.isFromProxy(request) || believes(request, Headers.ENVOY_TIMEOUT))) {
            shortest = shorter(shortest, envoy);
        }
        return shortest;
    }

    /** Null stands for no timeout. */
    static @Nullable Duration shorter(@Nullable Duration a, @Nullable Duration b) {
        return a == null || (b != null && b.compareTo(a) < 0) ? b : a;
    }

    private <T> @Nullable T read(InboundRequest request, String header, Function<String, Optional<T>> parser) {
        String text = request.header(header);
        if (text == null) {
            return null;
        }
        Optional<T> value = parser.apply(text);
        if (value.isEmpty()) {
            ignore(header, "its value is malformed");
        }
        return value.orElse(null);
    }

    private boolean believes(InboundRequest request, String header) {
        boolean believed = trust.isFromCaller(request);
        if (!believed) {
            ignore(
                    header,
                    "its sender is not trusted. To believe it, list the sender in trust.callers, and any proxy in between in trust.proxies");
        }
        return believed;
    }

    private void ignore(String header, String why) {
        tally.onIgnoredHeader();
        if (warned.add(header + why)) {
            LOG.warn("Ignored a {} header: {}. More of these will be counted, not logged.", header, why);
        }
    }
}
