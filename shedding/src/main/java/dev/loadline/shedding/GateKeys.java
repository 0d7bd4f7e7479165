package dev.loadline.shedding;

import dev.loadline.core.Priority;
import dev.loadline.core.Settings;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** The text form of the inbound settings. Each key only calls the builder, which holds the rules. */
final class GateKeys {
    private static final String HEADER_KEY = "header:";

    private GateKeys() {}

    static Settings of(GateBuilder gate) {
        return new Settings()
                .ignoring("client", "clients")
                .key("mode", value -> gate.mode(Settings.constant(Mode.class, value)))
                .key("limit.min", unless("adaptive|none", Settings::integer, gate::minLimit))
                .key("limit.max", unless("adaptive|none", Settings::integer, gate::maxLimit))
                .key("limit.fixed", unless("adaptive|none", Settings::integer, gate::fixedLimit))
                .key("queue.size", unless("adaptive", Settings::integer, gate::queueSize))
                .key("queue.max-wait", unless("adaptive", Settings::duration, gate::queueMaxWait))
                .key("deadline.default", unless("none", Settings::duration, gate::defaultDeadline))
                .key("deadline.max", unless("none", Settings::duration, gate::maxDeadline))
                .namedKey("routes.NAME.path", route(gate, Settings::list, RouteBuilder::path))
                .namedKey("routes.NAME.methods", route(gate, Settings::list, RouteBuilder::methods))
                .namedKey(
                        "routes.NAME.priority",
                        route(gate, value -> Settings.constant(Priority.class, value), RouteBuilder::priority))
                .namedKey("routes.NAME.timeout", route(gate, Settings::duration, RouteBuilder::timeout))
                .namedKey("routes.NAME.quota", route(gate, Settings::rate, RouteBuilder::quota))
                .namedKey("routes.NAME.exempt", route(gate, Settings::bool, RouteBuilder::exempt))
                .namedKey("routes.NAME.stream", route(gate, Settings::bool, RouteBuilder::stream))
                .key("streams.max-open", value -> gate.maxOpenStreams(Settings.integer(value)))
                .key("quota.key", value -> gate.quotaKey(quotaKey(value)))
                .key("quota.per-key", unless("none", Settings::rate, gate::perKeyQuota))
                .key("quota.total", unless("none", Settings::rate, gate::totalQuota))
                .key("quota.max-keys", value -> gate.maxQuotaKeys(Settings.integer(value)))
                .key("trust.proxies", value -> gate.trustProxies(Settings.listOrNone(value)))
                .key("trust.header", gate::trustHeader)
                .key("trust.callers", value -> gate.trustCallers(Settings.listOrNone(value)))
                .key("reject.status", value -> gate.rejectStatus(Settings.integer(value)));
    }

    /** Lets the default be spelled out. */
    private static <T> Consumer<String> unless(String standard, Function<String, T> parser, Consumer<T> setter) {
        return value -> {
            if (!value.matches("(?i)" + standard)) {
                setter.accept(parser.apply(value));
            }
        };
    }

    private static <T> BiConsumer<String, String> route(
            GateBuilder gate, Function<String, T> parser, BiConsumer<RouteBuilder, T> setter) {
        return (name, value) -> gate.route(name, route -> setter.accept(route, parser.apply(value)));
    }

    private static QuotaKey quotaKey(String value) {
        if (value.regionMatches(true, 0, HEADER_KEY, 0, HEADER_KEY.length())) {
            return QuotaKey.header(value.substring(HEADER_KEY.length()).strip());
        }
        String key = Settings.oneOf(value, List.of("address", "principal", HEADER_KEY + "NAME"));
        return key.equals("address") ? QuotaKey.ADDRESS : QuotaKey.PRINCIPAL;
    }
}
