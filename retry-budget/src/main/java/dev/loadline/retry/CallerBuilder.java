package dev.loadline.retry;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Time;
import dev.loadline.core.internal.Checks;
import dev.loadline.core.internal.Settings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;

/** The typed form of the outbound settings. Everything is optional. Bad values throw {@link IllegalArgumentException}. */
public final class CallerBuilder {
    private static final String DEFAULT = "default";

    private List<HostPattern> propagateTo = List.of();
    private boolean enforcing = true;
    Time time = Time.system();
    DoubleSupplier random = () -> ThreadLocalRandom.current().nextDouble();
    private final Map<String, DestinationBuilder> destinations = new TreeMap<>();
    private final DestinationBuilder defaults;

    CallerBuilder() {
        defaults = new DestinationBuilder(DEFAULT);
    }

    CallerBuilder(CallerBuilder from) {
        propagateTo = from.propagateTo;
        enforcing = from.enforcing;
        time = from.time;
        random = from.random;
        defaults = new DestinationBuilder(from.defaults);
        from.destinations.forEach((name, destination) -> destinations.put(name, new DestinationBuilder(destination)));
    }

    /** Every key that {@link #settings(Map)} knows. {@code NAME} stands for any name. */
    public static Set<String> keys() {
        return CallerKeys.of(new CallerBuilder()).keys();
    }

    /** Applies the {@code mode}, {@code client} and {@code clients} keys, and passes over the gate's. */
    public CallerBuilder settings(Map<String, String> settings) {
        CallerKeys.of(this).apply(settings);
        return this;
    }

    public CallerBuilder settings(Properties settings) {
        return settings(Settings.toMap(settings));
    }

    /** Applies the settings in a UTF-8 properties file. */
    public CallerBuilder settings(Path file) {
        return settings(Settings.read(file));
    }

    /** False, as with {@code mode=observe} or {@code off}, sends each call once and refuses none. Timeouts stay. */
    public CallerBuilder enforcing(boolean enforcing) {
        this.enforcing = enforcing;
        return this;
    }

    /** The hosts that get our request headers, such as {@code stock}, {@code stock:8080} or {@code *.internal}. */
    public CallerBuilder propagateTo(String... hosts) {
        propagateTo = HostPattern.parse("client.propagate-to", hosts);
        return this;
    }

    /** Defines a destination, or changes the one of that name. What it leaves unset comes from the one named {@code default}. */
    public CallerBuilder destination(String name, Consumer<DestinationBuilder> settings) {
        settings.accept(name.equals(DEFAULT) ? defaults : destinations.computeIfAbsent(name, DestinationBuilder::new));
        return this;
    }

    /** For tests: the clock, and the source of jitter, which is then called from every thread that makes calls. */
    public CallerBuilder time(Time time, RandomGenerator random) {
        this.time = requireNonNull(time);
        this.random = random::nextDouble;
        return this;
    }

    public Caller build() {
        return new Caller(this);
    }

    Rules rules() {
        Checks.require(
                defaults.hosts.isEmpty() && defaults.ownBreaker == null && defaults.replicas == null,
                "clients.default is for all destinations, so it can have neither hosts nor a breaker instance nor replicas");
        Policy standard = defaults.over(Policy.STANDARD);
        UnaryOperator<Policy> inMode = policy -> enforcing ? policy : policy.passive();
        Map<String, Policy> policies = new HashMap<>();
        destinations.forEach((name, destination) -> policies.put(name, inMode.apply(destination.over(standard))));
        return new Rules(propagateTo, inMode.apply(standard), policies, namesByHost());
    }

    private Map<HostPattern, String> namesByHost() {
        Map<HostPattern, String> names = new HashMap<>();
        destinations.forEach((name, destination) -> destination.hosts.forEach(host -> {
            String other = names.put(host, name);
            Checks.require(
                    other == null || other.equals(name),
                    "clients." + other + ".hosts and clients." + name + ".hosts both name " + host.name());
        }));
        return names;
    }
}
