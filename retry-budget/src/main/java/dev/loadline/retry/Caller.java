package dev.loadline.retry;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.loadline.core.Reloadable;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Alarms;
import dev.loadline.core.internal.Checks;
import dev.loadline.core.internal.Faults;
import dev.loadline.core.internal.Revisions;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;

/**
 * Makes calls to other services, with deadlines, safe retries and a breaker for each destination. Thread-safe; share one.
 *
 * <pre>{@code
 * Caller caller = Caller.builder().build();
 * Price price = caller.to("prices").repeatable().call(() -> prices.lookUp(sku));
 * HttpClient http = LoadlineHttpClient.wrap(HttpClient.newHttpClient(), caller);
 * }</pre>
 */
public final class Caller implements Reloadable, AutoCloseable {
    private static final int MOST_DESTINATIONS = 10_000;
    private static final int MOST_LISTED = 100;

    final Time time;
    final DoubleSupplier random;
    final Alarms alarms;
    final List<CallerListener> listeners = new CopyOnWriteArrayList<>();
    private final Faults faults = new Faults(Caller.class, "A listener, a breaker or a cancellation");

    /** Those that the settings name are never evicted. */
    private final Map<String, Destination> named = new ConcurrentHashMap<>();

    private final Cache<String, Destination> others =
            Caffeine.newBuilder().maximumSize(MOST_DESTINATIONS).build();
    private final Revisions<CallerBuilder> revisions;
    private volatile Rules rules;

    Caller(CallerBuilder settings) {
        this.time = settings.time;
        this.random = settings.random;
        this.alarms = new Alarms(time);
        this.revisions = new Revisions<>(new CallerBuilder(settings), CallerBuilder::new, this::check);
        this.rules = settings.rules();
        pinNamed();
    }

    public static CallerBuilder builder() {
        return new CallerBuilder();
    }

    /** The destination of this name. One that the settings do not mention gets the default ones. */
    public Destination to(String name) {
        Destination destination = named.get(name);
        return destination != null
                ? destination
                : others.get(name, key -> new Destination(new Link(key, rules, this, null)));
    }

    /** The destination with the best pattern for this host, or else the one set up under its name, or else {@code host:port}. */
    public Destination toHost(String host, int port) {
        String plain = HostPattern.plain(host);
        String name = rules.nameOf(plain, port);
        return to(name != null ? name : plain + ":" + port);
    }

    /** Whether the settings mention this host, as a destination or as one to propagate to. */
    public boolean knows(String host, int port) {
        return rules.nameOf(HostPattern.plain(host), port) != null || propagatesTo(host, port);
    }

    /** Whether this host is told the deadline, the priority and the attempt number. */
    public boolean propagatesTo(String host, int port) {
        return rules.propagatesTo(HostPattern.plain(host), port);
    }

    /** The state of the named destinations, and of at most 100 others, by name. */
    public List<Destination.Snapshot> snapshots() {
        return Stream.concat(
                        named.values().stream(),
                        others.asMap().values().stream().limit(MOST_LISTED))
                .map(Destination::snapshot)
                .sorted(Comparator.comparing(Destination.Snapshot::name))
                .toList();
    }

    /**
     * Changes the present settings, all at once. Budgets, breakers and limits keep their state, and calls under way end as they began.
     *
     * @throws IllegalArgumentException if the result would be bad. Nothing has changed then.
     */
    public void update(Consumer<CallerBuilder> change) {
        revisions.update(change);
    }

    @Override
    public Runnable prepare(Map<String, String> settings) {
        return revisions.prepare(next -> next.settings(settings));
    }

    private Runnable check(CallerBuilder settings) {
        Checks.require(settings.time == time, "a running caller cannot change its clock");
        Rules next = settings.rules();
        return () -> {
            rules = next;
            pinNamed();
        };
    }

    private void pinNamed() {
        for (String name : rules.policies.keySet()) {
            named.put(name, to(name));
            others.invalidate(name);
        }
        for (String name : Set.copyOf(named.keySet())) {
            if (!rules.policies.containsKey(name)) {
                others.put(name, to(name));
                named.remove(name);
            }
        }
    }

    /** Lets go of the timer's thread now, as a web application must when it is undeployed. Calls still work afterwards. */
    @Override
    public void close() {
        alarms.tidy();
    }

    Rules rules() {
        return rules;
    }

    public void addListener(CallerListener listener) {
        listeners.add(requireNonNull(listener));
    }

    public void removeListener(CallerListener listener) {
        listeners.remove(listener);
    }

    void tell(Consumer<CallerListener> event) {
        for (CallerListener listener : listeners) {
            guarded(() -> event.accept(listener));
        }
    }

    /** Runs a user's code in the middle of a call, which must still end if that throws. */
    void guarded(Runnable code) {
        faults.contain(code);
    }
}
