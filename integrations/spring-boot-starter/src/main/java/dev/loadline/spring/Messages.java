package dev.loadline.spring;

import dev.loadline.core.Headers;
import dev.loadline.retry.Attempt;
import dev.loadline.retry.Caller;
import dev.loadline.retry.Destination;
import dev.loadline.retry.Repeat;
import dev.loadline.retry.internal.Uris;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;

/** Spring's headers, by way of the few methods whose signatures Spring 6 and 7 share. */
final class Messages {
    private Messages() {}

    static List<String> values(HttpHeaders headers, String name) {
        if (headers.getFirst(name) == null) {
            return List.of();
        }
        List<String> found = new ArrayList<>();
        headers.forEach((key, values) -> {
            if (key.equalsIgnoreCase(name) && found.isEmpty()) {
                found.addAll(values);
            }
        });
        return found;
    }

    /** Sets all but one. */
    static void copy(HttpHeaders from, HttpHeaders to, String except) {
        from.forEach((name, values) -> {
            if (!name.equalsIgnoreCase(except)) {
                to.put(name, new ArrayList<>(values));
            }
        });
    }

    /** Null for a host that the settings do not mention. Its calls stay as they were. */
    static @Nullable Destination destination(Caller caller, URI uri) {
        return uri.getHost() != null && caller.knows(uri.getHost(), Uris.port(uri))
                ? caller.toHost(uri.getHost(), Uris.port(uri))
                : null;
    }

    /** The client below us may follow a redirect unseen, so a refusal or a failure to connect does not prove that nothing ran. */
    static Repeat repeat(HttpMethod method, HttpHeaders headers, Repeat body) {
        Repeat repeat = Repeat.of(method.name(), headers.getFirst(Headers.REPEATABLE), body);
        return repeat == Repeat.IF_NOT_RUN ? Repeat.NEVER : repeat;
    }

    /** Fills in the headers of one attempt. */
    static void prepare(HttpHeaders given, HttpHeaders sent, URI uri, Attempt<?> attempt) {
        sent.clear();
        copy(given, sent, Headers.REPEATABLE);
        attempt.onSend(uri.getHost(), Uris.port(uri)).forEach(sent::set);
    }
}
