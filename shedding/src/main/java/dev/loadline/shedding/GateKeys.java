package dev.loadline.shedding;

import dev.loadline.core.Priority;
import dev.loadline.core.SettingsFile;
import dev.loadline.core.internal.Settings;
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
                .key(
                        "limit.min",
                        unless("adaptive|none", Settings::integer, gate::minLimit, () -> gate.minLimit = null))
                .key(
                        "limit.max",
                        unless("adaptive|none", Settings::integer, gate::maxLimit, () -> gate.maxLimit = null))
                .key(
                        "limit.fixed",
                        unless("adaptive|none", Settings::integer, gate::fixedLimit, () -> gate.fixedLimit = null))
                .key("queue.size", unless("adaptive", Settings::integer, gate::queueSize, () -> gate.queueSize = null))
                .key(
                        "queue.max-wait",
                        unless("adaptive", Settings::duration, gate::queueMaxWait, () -> gate.queueMaxWait = null))
                .key(
                        "deadline.default",
                        unless("none", Settings::duration, gate::defaultDeadline, () -> gate.defaultDeadline = null))
                .key(
                        "deadline.max",
                        unless("none", Settings::duration, gate::maxDeadline, () -> gate.maxDeadline = null))
                .namedKey("routes.NAME.path", route(gate, Settings::list, RouteBuilder::path))
                .namedKey("routes.NAME.methods", route(gate, Settings::list, RouteBuilder::methods))
                .namedKey(
                        "routes.NAME.priority",
                        route(gate, value -> Settings.constant(Priority.class, value), RouteBuilder::priority))
                .namedKey(
                        "routes.NAME.timeout",
                        (name, value) -> gate.route(
                                name,
                                route -> unless("none", Settings::duration, route::timeout, () -> route.timeout = null)
                                        .accept(value)))
                .namedKey(
                        "routes.NAME.quota",
                        (name, value) -> gate.route(
                                name,
                                route -> unless("none", Settings::rate, route::quota, () -> route.quota = null)
                                        .accept(value)))
                .namedKey("routes.NAME.exempt", route(gate, Settings::bool, RouteBuilder::exempt))
                .namedKey("routes.NAME.stream", route(gate, Settings::bool, RouteBuilder::stream))
                .key("streams.max-open", value -> gate.maxOpenStreams(Settings.integer(value)))
                .key("quota.key", value -> gate.quotaKey(quotaKey(value)))
                .key("quota.per-key", unless("none", Settings::rate, gate::perKeyQuota, () -> gate.perKeyQuota = null))
                .key("quota.total", unless("none", Settings::rate, gate::totalQuota, () -> gate.totalQuota = null))
                .key("quota.max-keys", value -> gate.maxQuotaKeys(Settings.integer(value)))
                .key("quota.redis", unless("none", value -> value, gate::redis, () -> gate.fleet = null))
                .key("trust.proxies", value -> gate.trustProxies(Settings.listOrNone(value)))
                .key("trust.header", gate::trustHeader)
                .key("trust.callers", value -> gate.trustCallers(Settings.listOrNone(value)))
                .key("reject.status", value -> gate.rejectStatus(Settings.integer(value)))
                .key(SettingsFile.KEY, value -> {
                    throw new IllegalArgumentException(
                            "only the servlet filter's init-params and Spring's properties can name a file to watch; in code, call SettingsFile.watch");
                });
    }

    /** Lets the default be spelled out, which also undoes an earlier value. */
    private static <T> Consumer<String> unless(
            String standard, Function<String, T> parser, Consumer<T> setter, Runnable reset) {
        return value -> {
            if (value.matches("(?i)" + standard)) {
                reset.run();
            } else {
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
