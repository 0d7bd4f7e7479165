package dev.loadline.servlet;

import static dev.loadline.core.Locks.locked;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.core.Headers;
import dev.loadline.shedding.GatePermit;
import dev.loadline.shedding.Replies;
import dev.loadline.shedding.Reply;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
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
 * The response as the handler sees it. It notices when the response becomes a stream, and lets Loadline answer in the
 * place of a handler that is still running.
 *
 * <p>Only one of the two ever writes. The handler claims the response by asking for its body; until then Loadline may
 * overrule it, from another thread, and the handler's later changes go nowhere. Containers' responses are not
 * thread-safe, so everything that touches one takes the lock.
 */
final class GuardedResponse extends HttpServletResponseWrapper {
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
    private @Nullable WatchedOutput output;
    private boolean claimed;
    private boolean overruled;
    private boolean stream;

    GuardedResponse(HttpServletRequest request, HttpServletResponse response, GatePermit permit, Replies replies) {
        super(response);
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
                    && container.getStatus() != SC_SWITCHING_PROTOCOLS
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

    private void noticeStream(@Nullable String contentType) {
        if (!stream && Replies.isStream(SC_OK, contentType)) {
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

    private void change(Runnable change) {
        lock.lock();
        try {
            if (!overruled) {
                change.run();
            }
        } finally {
            lock.unlock();
        }
    }

    private void changeHeader(String name, @Nullable String value, Runnable change) {
        if (Headers.REJECTED.equalsIgnoreCase(name)) {
            // Relayed from another service, it would claim that this handler never ran.
            return;
        }
        change(() -> {
            change.run();
            if ("Content-Type".equalsIgnoreCase(name)) {
                noticeStream(value);
            }
        });
    }

    @Override
    public ServletOutputStream getOutputStream() throws IOException {
        if (!claim()) {
            return AlreadyAnsweredException.stream();
        }
        ServletOutputStream own = super.getOutputStream();
        output = output != null && output.wraps(own) ? output : new WatchedOutput(own, permit.watchClient());
        return output;
    }

    @Override
    public PrintWriter getWriter() throws IOException {
        return claim() ? super.getWriter() : new PrintWriter(AlreadyAnsweredException.stream(), true, UTF_8);
    }

    @Override
    public void flushBuffer() throws IOException {
        if (!claim()) {
            throw new AlreadyAnsweredException();
        }
        super.flushBuffer();
    }

    @Override
    public void sendError(int status) throws IOException {
        if (claim()) {
            markRetry(status);
            super.sendError(status);
        }
    }

    @Override
    public void sendError(int status, String message) throws IOException {
        if (claim()) {
            markRetry(status);
            super.sendError(status, message);
        }
    }

    @Override
    public void sendRedirect(String location) throws IOException {
        if (claim()) {
            super.sendRedirect(location);
        }
    }

    @Override
    public void sendRedirect(String location, int status) throws IOException {
        if (claim()) {
            super.sendRedirect(location, status);
        }
    }

    @Override
    public void sendRedirect(String location, boolean clearBuffer) throws IOException {
        if (claim()) {
            super.sendRedirect(location, clearBuffer);
        }
    }

    @Override
    public void sendRedirect(String location, int status, boolean clearBuffer) throws IOException {
        if (claim()) {
            super.sendRedirect(location, status, clearBuffer);
        }
    }

    @Override
    public void setCharacterEncoding(Charset charset) {
        change(() -> super.setCharacterEncoding(charset));
    }

    @Override
    public void setContentType(String type) {
        changeHeader("Content-Type", type, () -> super.setContentType(type));
    }

    @Override
    public void setHeader(String name, String value) {
        changeHeader(name, value, () -> super.setHeader(name, value));
    }

    @Override
    public void addHeader(String name, String value) {
        changeHeader(name, value, () -> super.addHeader(name, value));
    }

    @Override
    public void setStatus(int status) {
        change(() -> super.setStatus(status));
        markRetry(status);
    }

    /** Overrides a method that only Servlet 4 has. */
    public void setStatus(int status, String unusedMessage) {
        setStatus(status);
    }

    @Override
    public void addCookie(Cookie cookie) {
        change(() -> super.addCookie(cookie));
    }

    @Override
    public void setDateHeader(String name, long date) {
        change(() -> super.setDateHeader(name, date));
    }

    @Override
    public void addDateHeader(String name, long date) {
        change(() -> super.addDateHeader(name, date));
    }

    @Override
    public void setIntHeader(String name, int value) {
        change(() -> super.setIntHeader(name, value));
    }

    @Override
    public void addIntHeader(String name, int value) {
        change(() -> super.addIntHeader(name, value));
    }

    @Override
    public void setCharacterEncoding(String charset) {
        change(() -> super.setCharacterEncoding(charset));
    }

    @Override
    public void setContentLength(int length) {
        change(() -> super.setContentLength(length));
    }

    @Override
    public void setContentLengthLong(long length) {
        change(() -> super.setContentLengthLong(length));
    }

    @Override
    public void setLocale(Locale locale) {
        change(() -> super.setLocale(locale));
    }

    @Override
    public void setBufferSize(int size) {
        change(() -> super.setBufferSize(size));
    }

    @Override
    public void setTrailerFields(Supplier<Map<String, String>> fields) {
        change(() -> super.setTrailerFields(fields));
    }

    @Override
    public void reset() {
        change(super::reset);
    }

    @Override
    public void resetBuffer() {
        change(super::resetBuffer);
    }

    @Override
    public int getStatus() {
        return locked(lock, super::getStatus);
    }

    @Override
    public boolean containsHeader(String name) {
        return locked(lock, () -> super.containsHeader(name));
    }

    @Override
    public @Nullable String getHeader(String name) {
        return locked(lock, () -> super.getHeader(name));
    }

    @Override
    public Collection<String> getHeaders(String name) {
        return locked(lock, () -> super.getHeaders(name));
    }

    @Override
    public Collection<String> getHeaderNames() {
        return locked(lock, super::getHeaderNames);
    }
}
