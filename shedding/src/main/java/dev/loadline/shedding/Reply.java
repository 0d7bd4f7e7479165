package dev.loadline.shedding;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Headers;
import dev.loadline.core.internal.Checks;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** An HTTP response that Loadline sends in the handler's place. The transport adds the length; the body goes as UTF-8. */
public record Reply(int status, Map<String, String> headers, String body) {
    /** Every refusal has these, and a refusal must be cheap. */
    private static final Set<String> OWN_HEADERS =
            Set.of("Content-Type", "Content-Length", "Cache-Control", "Retry-After", Headers.REJECTED);

    public Reply {
        if (status < 200 || status > 599) {
            throw new IllegalArgumentException("a reply's status must be from 200 to 599, got " + status);
        }
        headers.forEach(Reply::check);
        headers = Collections.unmodifiableMap(new LinkedHashMap<>(headers));
        requireNonNull(body, "body");
    }

    private static void check(String name, String value) {
        if (!OWN_HEADERS.contains(name)) {
            Checks.token("a header's name", name);
        }
        boolean clean = value.equals(value.strip());
        for (int i = 0; i < value.length(); i++) {
            clean &= value.charAt(i) >= ' ' && value.charAt(i) <= '~';
        }
        if (!clean) {
            throw new IllegalArgumentException(
                    "the value of " + name + " must be printable ASCII, with no space around it");
        }
    }

    public Reply withHeader(String name, String value) {
        Map<String, String> changed = new LinkedHashMap<>(headers);
        changed.keySet().removeIf(name::equalsIgnoreCase);
        changed.put(name, value);
        return new Reply(status, changed, body);
    }

    /** For a response that allows another origin: lets that origin's scripts read why it was refused, and when to come back. */
    public Reply exposed() {
        return withHeader("Access-Control-Expose-Headers", String.join(", ", headers.keySet()));
    }

    public Reply withBody(String contentType, String body) {
        return new Reply(status, headers, body).withHeader("Content-Type", contentType);
    }
}
