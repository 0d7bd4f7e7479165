package dev.loadline.core;

import dev.loadline.core.internal.Durations;
import dev.loadline.core.internal.Settings;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names and codecs of the headers that carry priorities and deadlines. A malformed value reads as empty. */
public final class Headers {
    public static final String PRIORITY = "Loadline-Priority";
    public static final String TIMEOUT = "Loadline-Timeout";
    public static final String ATTEMPT = "Loadline-Attempt";
    public static final String REJECTED = "Loadline-Rejected";
    public static final String RETRY = "Loadline-Retry";

    /** On a request given to a client wrapper, {@code true} or {@code false} overrides what its method says. It is never sent. */
    public static final String REPEATABLE = "Loadline-Repeatable";

    /** What a request to a destination with replicas is routed by. */
    public static final String KEY = "Loadline-Key";

    public static final String GRPC_TIMEOUT = "grpc-timeout";
    public static final String ENVOY_TIMEOUT = "x-envoy-expected-rq-timeout-ms";

    private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");
    private static final Pattern GRPC_FORM = Pattern.compile("(\\d{1,8})([HMSmun])");
    private static final Map<String, String> GRPC_UNITS =
            Map.of("H", "h", "M", "m", "S", "s", "m", "ms", "u", "us", "n", "ns");

    private Headers() {}

    /** The priority header of an outbound call. Outside a request, normal is nobody's choice, and must not overrule a route's. */
    public static Map<String, String> ofPriority(RequestContext context) {
        return context.priority() == Priority.NORMAL && !context.retryMark().inRequest
                ? Map.of()
                : Map.of(PRIORITY, context.priority().label());
    }

    public static Optional<Priority> parsePriority(String value) {
        return Settings.constantNamed(Priority.class, value);
    }

    public static Optional<Integer> parseAttempt(String value) {
        return parseNumber(value).filter(attempt -> attempt > 0);
    }

    /** Units are case-sensitive here: {@code M} is minutes and {@code m} milliseconds. */
    public static Optional<Duration> parseGrpcTimeout(String value) {
        Matcher form = GRPC_FORM.matcher(value.strip());
        return form.matches() ? Durations.parse(form.group(1) + GRPC_UNITS.get(form.group(2))) : Optional.empty();
    }

    /** Envoy means "no timeout" by zero. */
    public static Optional<Duration> parseEnvoyTimeout(String value) {
        return parseNumber(value).map(Duration::ofMillis);
    }

    private static Optional<Integer> parseNumber(String value) {
        return Optional.of(value.strip()).filter(NUMBER.asMatchPredicate()).map(Integer::valueOf);
    }
}
