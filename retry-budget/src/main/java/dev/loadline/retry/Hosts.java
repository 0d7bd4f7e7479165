package dev.loadline.retry;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Values by host pattern. A look-up costs the same however many patterns there are. Immutable. */
final class Hosts<V> {
    private final Map<HostPattern, V> values;
    private final boolean anyWild;

    Hosts(Map<HostPattern, V> values) {
        this.values = new HashMap<>(values);
        this.anyWild = values.keySet().stream().anyMatch(HostPattern::isWild);
    }

    /** A host's own name beats a domain, a longer domain a shorter one, and then a port beats none. */
    @Nullable
    V find(String plainHost, int port) {
        V found = values.isEmpty() ? null : at(plainHost, port);
        for (int dot = anyWild ? plainHost.indexOf('.') : -1;
                found == null && dot >= 0;
                dot = plainHost.indexOf('.', dot + 1)) {
            found = at("*" + plainHost.substring(dot), port);
        }
        return found;
    }

    private @Nullable V at(String name, int port) {
        V found = values.get(new HostPattern(name, port));
        return found != null ? found : values.get(new HostPattern(name, 0));
    }
}
