package dev.loadline.servlet;

import static dev.loadline.core.internal.Locks.locked;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.core.Headers;
import dev.loadline.shedding.GatePermit;
import dev.loadline.shedding.Replies;
import dev.loadline.shedding.Reply;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets Loadline answer in the place of a handler that is still running, and notices when a response becomes a stream.
 *
 * <p>Only one of the two ever writes. The handler claims the response by asking for its body; until then Loadline may
 * overrule it, from another thread, and the handler's later changes go nowhere. Containers' responses are not
 * thread-safe, so everything that touches one takes the lock.
 */
final class ResponseGuard {
    private static final Logger LOG = LoggerFactory.getLogger(LoadlineFilter.class);

    /** These belong on our answers even if later filters set them. */
    private static final Pattern POLICY_HEADERS = Pattern.compile(
            "(?i)access-control-.*|vary|strict-transport-security|content-security-policy|x-frame-options|x-content-type-options");

    private final ReentrantLock lock = new ReentrantLock();
    private final HttpServletResponse container;
    private final GatePermit permit;
    private final Replies replies;
    private final boolean multiplexed;
    private Map<String, List<String>> earlierHeaders = Map.of();
    private boolean claimed;
    private boolean overruled;
    private boolean stream;

    ResponseGuard(HttpServletRequest request, HttpServletResponse response, GatePermit permit, Replies replies) {
        this.container = response;
        this.permit = permit;
        this.replies = replies;
        this.multiplexed = !request.getProtocol().startsWith("HTTP/1");
    }

    /** {@code sendError} would replace the body with an error page. */
    static void write(Reply reply, HttpServletResponse response) throws IOException {
        byte[] body = reply.body().getBytes(UTF_8);
        response.setStatus(reply.status());
        (response.containsHeader("Access-Control-Allow-Origin") ? reply.exposed() : reply)
                .headers()
                .forEach(response::setHeader);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }

    /** Headers that earlier filters set, such as those for CORS, belong on our answers too. */
    void rememberHeaders() {
        earlierHeaders = headers(name -> true);
    }

    private Map<String, List<String>> headers(Predicate<String> wanted) {
        Collection<String> names = container.getHeaderNames();
        if (names.isEmpty()) {
            return Map.of();
        }
        Map<String, List<String>> headers = new HashMap<>();
        names.stream().filter(wanted).forEach(name -> headers.put(name, List.copyOf(container.getHeaders(name))));
        return headers;
    }

    /** From now on no other thread touches the response. Returns false if Loadline has already answered. */
    boolean claim() {
        return locked(lock, () -> {
            claimed = true;
            return !overruled;
        });
    }

    void timeOutIfUnclaimed() {
        change(() -> {
            if (!claimed) {
                timeOutIfOverdue();
            }
        });
    }

    void timeOutIfOverdue() {
        change(() -> {
            if (!stream
                    && container.getStatus() != HttpServletResponse.SC_SWITCHING_PROTOCOLS
                    && permit.answerBy().isExpired()) {
                overrule(replies.overdue(permit.context()));
            }
        });
    }

    void answerInstead(Reply reply) {
        change(() -> overrule(reply));
    }

    boolean isOverruled() {
        return locked(lock, () -> overruled);
    }

    void markRetry(int status) {
        if (Replies.forbidsRetry(status, permit.context())) {
            change(() -> container.setHeader(Headers.RETRY, "no"));
        }
    }

    void noticeStream() {
        change(() -> noticeStream(container.getContentType()));
    }

    void noticeStream(@Nullable String contentType) {
        if (!stream && Replies.isStream(HttpServletResponse.SC_OK, contentType)) {
            stream = true;
            if (!permit.becomeStream()) {
                overrule(replies.tooManyStreams(permit.context()));
            }
        }
    }

    private void overrule(Reply reply) {
        if (container.isCommitted()) {
            return;
        }
        overruled = true;
        try {
            Map<String, List<String>> kept = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            kept.putAll(earlierHeaders);
            kept.putAll(headers(POLICY_HEADERS.asMatchPredicate()));
            container.reset();
            kept.forEach((name, values) -> {
                for (int i = 0; i < values.size(); i++) {
                    if (i == 0) {
                        container.setHeader(name, values.get(i));
                    } else {
                        container.addHeader(name, values.get(i));
                    }
                }
            });
            // The connection stays busy until the handler returns, so the client must not send its next request on it.
            write(multiplexed ? reply : reply.withHeader("Connection", "close"), container);
            container.getOutputStream().close();
        } catch (IOException | IllegalStateException e) {
            LOG.debug("The client left, or the response was finished, before the {} was sent", reply.status(), e);
        }
    }

    /** Makes the change, unless Loadline has answered. */
    void change(Runnable change) {
        lock.lock();
        try {
            if (!overruled) {
                change.run();
            }
        } finally {
            lock.unlock();
        }
    }

    <T extends @Nullable Object> T read(Supplier<T> access) {
        return locked(lock, access);
    }
}
