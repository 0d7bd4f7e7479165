package dev.loadline.retry;

import dev.loadline.core.internal.Checks;
import dev.loadline.core.internal.Settings;
import java.util.List;
import java.util.function.BiConsumer;

/** The text form of the outbound settings. Each key only calls the builder, which holds the rules. */
final class CallerKeys {
    private CallerKeys() {}

    static Settings of(CallerBuilder caller) {
        return new Settings()
                .ignoring("reload", "limit", "queue", "deadline", "routes", "streams", "quota", "trust", "reject")
                .key(
                        "mode",
                        value -> caller.enforcing(Settings.oneOf(value, List.of("enforce", "observe", "off"))
                                .equals("enforce")))
                .key("client.propagate-to", value -> caller.propagateTo(Settings.listOrNone(value)))
                .namedKey("clients.NAME.hosts", of(caller, (to, value) -> to.hosts(Settings.list(value))))
                .namedKey("clients.NAME.timeout", of(caller, (to, value) -> to.timeout(Settings.duration(value))))
                .namedKey("clients.NAME.attempts", of(caller, (to, value) -> to.attempts(Settings.integer(value))))
                .namedKey("clients.NAME.hedge", of(caller, CallerKeys::hedge))
                .namedKey("clients.NAME.breaker", of(caller, (to, value) -> to.breaker(Settings.bool(value))))
                .namedKey(
                        "clients.NAME.limit",
                        of(
                                caller,
                                (to, value) -> to.adaptiveLimit(Settings.oneOf(value, List.of("none", "adaptive"))
                                        .equals("adaptive"))));
    }

    private static BiConsumer<String, String> of(CallerBuilder caller, BiConsumer<DestinationBuilder, String> setter) {
        return (name, value) -> caller.destination(name, destination -> setter.accept(destination, value));
    }

    private static void hedge(DestinationBuilder destination, String value) {
        if (value.matches("(?i)p\\d{1,2}(\\.\\d+)?")) {
            destination.hedgeAt(Double.parseDouble(value.substring(1)) / 100);
        } else {
            Checks.require(value.matches("(?i)true|false"), "expected true, false, or a percentile such as p99");
            destination.hedge(Settings.bool(value));
        }
    }
}
