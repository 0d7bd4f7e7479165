package dev.loadline.retry;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.loadline.core.Alarms;
import dev.loadline.core.Faults;
import dev.loadline.core.Time;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;

/**
 * Makes calls to other services, with deadlines, safe retries and a breaker for each destination. Thread-safe; share one.
 *
 * <pre>{@code
 * Caller caller = Caller.builder().build();
 * Price price = caller.to("prices").repeatable().call(() -> prices.lookUp(sku));
 * HttpClient http = LoadlineHttpClient.wrap(HttpClient.newHttpClient(), caller);
 * }</pre>
 */
public final class Caller {
    private static final int MOST_DESTINATIONS = 10_000;

    final Time time;
    final DoubleSupplier random;
    final Alarms alarms;
    final List<CallerListener> listeners = new CopyOnWriteArrayList<>();
    private final Faults faults = new Faults(Caller.class, "A listener, a breaker or a cancellation");
    private final List<HostPattern> propagateTo;
    private final Policy standard;
    private final Map<String, Destination> named = new HashMap<>();
    private final SortedMap<HostPattern, String> namesByHost;
    private final Cache<String, Destination> others =
            Caffeine.newBuilder().maximumSize(MOST_DESTINATIONS).build();

    Caller(CallerBuilder settings) {
        this.time = settings.time;
        this.random = settings.random;
        this.alarms = new Alarms(time);
        this.propagateTo = settings.propagateTo;
        this.standard = settings.standard();
        this.namesByHost = settings.namesByHost();
        settings.policies(standard)
                .forEach((name, policy) -> named.put(name, new Destination(new Link(name, policy, this))));
    }

    public static CallerBuilder builder() {
        return new CallerBuilder();
    }

    /** The destination of this name. One that the settings do not mention gets the default ones. */
    public Destination to(String name) {
        Destination destination = named.get(name);
        return destination != null
                ? destination
                : others.get(name, key -> new Destination(new Link(key, standard, this)));
    }

    /** The destination with the best pattern for this host, or else the one set up under its name, or else {@code host:port}. */
    public Destination toHost(String host, int port) {
        String plain = HostPattern.plain(host);
        for (Map.Entry<HostPattern, String> entry : namesByHost.entrySet()) {
            if (entry.getKey().matches(plain, port)) {
                return to(entry.getValue());
            }
        }
        return to(named.containsKey(plain) ? plain : plain + ":" + port);
    }

    /** Whether this host is told the deadline, the priority and the attempt number. */
    public boolean propagatesTo(String host, int port) {
        for (HostPattern pattern : propagateTo) {
            if (pattern.matches(HostPattern.plain(host), port)) {
                return true;
            }
        }
        return false;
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
        try {
            code.run();
        } catch (RuntimeException | Error e) {
            faults.report(e);
        }
    }
}
