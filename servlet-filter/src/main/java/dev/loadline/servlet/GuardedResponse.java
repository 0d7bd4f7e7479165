package dev.loadline.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.core.Headers;
import dev.loadline.shedding.ClientWait;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The response as the handler sees it. All that it does passes the {@link ResponseGuard}. */
final class GuardedResponse extends HttpServletResponseWrapper {
    private final ResponseGuard guard;
    private final ClientWait wait;
    private @Nullable WatchedOutput output;
    private @Nullable WatchedWriter writer;

    GuardedResponse(HttpServletResponse response, ResponseGuard guard, ClientWait wait) {
        super(response);
        this.guard = guard;
        this.wait = wait;
    }

    private void changeHeader(String name, @Nullable String value, Runnable change) {
        if (Headers.REJECTED.equalsIgnoreCase(name)) {
            // Relayed from another service, it would claim that this handler never ran.
            return;
        }
        guard.change(() -> {
            change.run();
            if ("Content-Type".equalsIgnoreCase(name)) {
                guard.noticeStream(value);
            }
        });
    }

    @Override
    public ServletOutputStream getOutputStream() throws IOException {
        if (!guard.claim()) {
            return AlreadyAnsweredException.stream();
        }
        ServletOutputStream own = super.getOutputStream();
        output = output != null && output.wraps(own) ? output : new WatchedOutput(own, wait);
        return output;
    }

    @Override
    public PrintWriter getWriter() throws IOException {
        if (!guard.claim()) {
            return new PrintWriter(AlreadyAnsweredException.stream(), true, UTF_8);
        }
        PrintWriter own = super.getWriter();
        writer = writer != null && writer.wraps(own) ? writer : new WatchedWriter(own, wait);
        return writer;
    }

    @Override
    public void flushBuffer() throws IOException {
        if (!guard.claim()) {
            throw new AlreadyAnsweredException();
        }
        wait.begin();
        try {
            super.flushBuffer();
        } finally {
            wait.end();
        }
    }

    @Override
    public void sendError(int status) throws IOException {
        if (guard.claim()) {
            guard.markRetry(status);
            super.sendError(status);
        }
    }

    @Override
    public void sendError(int status, String message) throws IOException {
        if (guard.claim()) {
            guard.markRetry(status);
            super.sendError(status, message);
        }
    }

    @Override
    public void sendRedirect(String location) throws IOException {
        if (guard.claim()) {
            super.sendRedirect(location);
        }
    }

    @Override
    public void sendRedirect(String location, int status) throws IOException {
        if (guard.claim()) {
            super.sendRedirect(location, status);
        }
    }

    @Override
    public void sendRedirect(String location, boolean clearBuffer) throws IOException {
        if (guard.claim()) {
            super.sendRedirect(location, clearBuffer);
        }
    }

    @Override
    public void sendRedirect(String location, int status, boolean clearBuffer) throws IOException {
        if (guard.claim()) {
            super.sendRedirect(location, status, clearBuffer);
        }
    }

    @Override
    public void setCharacterEncoding(Charset charset) {
        guard.change(() -> super.setCharacterEncoding(charset));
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
        guard.change(() -> super.setStatus(status));
        guard.markRetry(status);
    }

    /** Overrides a method that only Servlet 4 has. */
    public void setStatus(int status, String unusedMessage) {
        setStatus(status);
    }

    @Override
    public void addCookie(Cookie cookie) {
        guard.change(() -> super.addCookie(cookie));
    }

    @Override
    public void setDateHeader(String name, long date) {
        guard.change(() -> super.setDateHeader(name, date));
    }

    @Override
    public void addDateHeader(String name, long date) {
        guard.change(() -> super.addDateHeader(name, date));
    }

    @Override
    public void setIntHeader(String name, int value) {
        guard.change(() -> super.setIntHeader(name, value));
    }

    @Override
    public void addIntHeader(String name, int value) {
        guard.change(() -> super.addIntHeader(name, value));
    }

    @Override
    public void setCharacterEncoding(String charset) {
        guard.change(() -> super.setCharacterEncoding(charset));
    }

    @Override
    public void setContentLength(int length) {
        guard.change(() -> super.setContentLength(length));
    }

    @Override
    public void setContentLengthLong(long length) {
        guard.change(() -> super.setContentLengthLong(length));
    }

    @Override
    public void setLocale(Locale locale) {
        guard.change(() -> super.setLocale(locale));
    }

    @Override
    public void setBufferSize(int size) {
        guard.change(() -> super.setBufferSize(size));
    }

    @Override
    public void setTrailerFields(Supplier<Map<String, String>> fields) {
        guard.change(() -> super.setTrailerFields(fields));
    }

    @Override
    public void reset() {
        guard.change(super::reset);
    }

    @Override
    public void resetBuffer() {
        guard.change(super::resetBuffer);
    }

    @Override
    public int getStatus() {
        return guard.read(super::getStatus);
    }

    @Override
    public boolean containsHeader(String name) {
        return guard.read(() -> super.containsHeader(name));
    }

    @Override
    public @Nullable String getHeader(String name) {
        return guard.read(() -> super.getHeader(name));
    }

    @Override
    public Collection<String> getHeaders(String name) {
        return guard.read(() -> super.getHeaders(name));
    }

    @Override
    public Collection<String> getHeaderNames() {
        return guard.read(super::getHeaderNames);
    }
}
