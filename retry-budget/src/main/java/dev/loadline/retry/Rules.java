package dev.loadline.retry;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A caller's settings as they stand between two changes. They are compared by identity, on every call. */
final class Rules {
    private final Hosts<Boolean> propagateTo;
    private final Policy standard;
    final Map<String, Policy> policies;
    private final Hosts<String> namesByHost;

    Rules(
            List<HostPattern> propagateTo,
            Policy standard,
            Map<String, Policy> policies,
            Map<HostPattern, String> namesByHost) {
        this.propagateTo = new Hosts<>(
                propagateTo.stream().distinct().collect(Collectors.toMap(pattern -> pattern, pattern -> true)));
        this.standard = standard;
        this.policies = policies;
        this.namesByHost = new Hosts<>(namesByHost);
    }

    Policy of(String name) {
        return policies.getOrDefault(name, standard);
    }

    /** The destination with the best pattern for this host, or else the one set up under its name; null if there is neither. */
    @Nullable
    String nameOf(String plainHost, int port) {
        String name = namesByHost.find(plainHost, port);
        return name != null ? name : policies.containsKey(plainHost) ? plainHost : null;
    }

    boolean propagatesTo(String plainHost, int port) {
        return propagateTo.find(plainHost, port) != null;
    }
}
