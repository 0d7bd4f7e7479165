package dev.loadline.retry;

import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** A caller's settings as they stand between two changes. They are compared by identity, on every call. */
final class Rules {
    final List<HostPattern> propagateTo;
    private final Policy standard;
    final Map<String, Policy> policies;
    private final SortedMap<HostPattern, String> namesByHost;

    Rules(
            List<HostPattern> propagateTo,
            Policy standard,
            Map<String, Policy> policies,
            SortedMap<HostPattern, String> namesByHost) {
        this.propagateTo = propagateTo;
        this.standard = standard;
        this.policies = policies;
        this.namesByHost = namesByHost;
    }

    Policy of(String name) {
        return policies.getOrDefault(name, standard);
    }

    /** The destination with the best pattern for this host, or else the one set up under its name; null if there is neither. */
    @Nullable
    String nameOf(String plainHost, int port) {
        for (Map.Entry<HostPattern, String> entry : namesByHost.entrySet()) {
            if (entry.getKey().matches(plainHost, port)) {
                return entry.getValue();
            }
        }
        return policies.containsKey(plainHost) ? plainHost : null;
    }
}
