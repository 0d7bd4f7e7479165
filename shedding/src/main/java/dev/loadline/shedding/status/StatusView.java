package dev.loadline.shedding.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.grack.nanojson.JsonWriter;
import dev.loadline.core.internal.Labels;
import dev.loadline.limiter.Fleet;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateSnapshot;
import dev.loadline.shedding.Mode;
import dev.loadline.shedding.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a gate is doing, as JSON and as a page that needs nothing but its own URL. It counts from when it is made until it is
 * closed, and checks nobody's identity. Thread-safe.
 */
public final class StatusView implements AutoCloseable {
    private final Gate gate;
    private final History history;
    private final long startNanos = System.nanoTime();
    private final Map<String, Supplier<? extends List<? extends Record>>> tables = new ConcurrentSkipListMap<>();

    private record Document(
            long countingMillis,
            Mode mode,
            OptionalInt limit,
            OptionalInt estimatedLimit,
            int inFlight,
            int waiting,
            int openStreams,
            Fleet.@Nullable State fleet,
            List<History.Count> requests,
            List<History.Decision> decisions,
            Map<String, List<? extends Record>> tables) {}

    public StatusView(Gate gate) {
        this.gate = gate;
        this.history = new History(gate);
        gate.addListener(history);
    }

    /** Adds a table, with a column for each of the records' components: {@code show("destinations", caller::snapshots)}. */
    public StatusView show(String title, Supplier<? extends List<? extends Record>> rows) {
        tables.put(title, rows);
        return this;
    }

    public String json() {
        GateSnapshot now = gate.snapshot();
        Map<String, List<? extends Record>> rows = new TreeMap<>();
        tables.forEach((title, table) -> rows.put(title, table.get()));
        return JsonWriter.string(plain(new Document(
                TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos),
                now.mode(),
                now.limit(),
                now.estimatedLimit(),
                now.inFlight(),
                now.waiting(),
                now.openStreams(),
                now.fleet().orElse(null),
                history.counts(),
                history.decisions(),
                rows)));
    }

    /** The page asks its own URL for {@code application/json}, once a second. */
    public String page() {
        try (InputStream page = requireNonNull(StatusView.class.getResourceAsStream("status.html"))) {
            return new String(page.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The answer to a GET with this {@code Accept} header: the page for a browser, and otherwise JSON. */
    public Reply reply(@Nullable String accept) {
        boolean browser = accept != null && accept.contains("text/html");
        return new Reply(
                200,
                Map.of(
                        "Content-Type", browser ? "text/html;charset=UTF-8" : "application/json",
                        "Cache-Control", "no-store",
                        "X-Content-Type-Options", "nosniff"),
                browser ? page() : json());
    }

    @Override
    public void close() {
        gate.removeListener(history);
    }

    private static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof Record fields) {
            return plain(components(fields));
        } else if (value instanceof Map<?, ?> map) {
            Map<String, @Nullable Object> entries = new LinkedHashMap<>();
            map.forEach((key, entry) -> entries.put(key.toString(), plain(entry)));
            return entries;
        } else if (value instanceof Collection<?> items) {
            return items.stream().map(StatusView::plain).toList();
        } else if (value instanceof OptionalInt number) {
            return number.isPresent() ? number.getAsInt() : null;
        } else if (value instanceof Enum<?> constant) {
            return Labels.of(constant);
        }
        return value == null || value instanceof Number || value instanceof Boolean ? value : value.toString();
    }

    private static Map<String, @Nullable Object> components(Record fields) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        for (RecordComponent component : fields.getClass().getRecordComponents()) {
            try {
                Method accessor = component.getAccessor();
                accessor.setAccessible(true);
                values.put(component.getName(), accessor.invoke(fields));
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException("Cannot read " + component, e);
            }
        }
        return values;
    }
}
