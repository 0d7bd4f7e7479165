package dev.loadline.servlet;

import dev.loadline.shedding.ClientWait;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.Part;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Collection;
import java.util.Enumeration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells the gate how long the request's body is waited for, in each way that there is to read it. */
class WatchedRequest extends HttpServletRequestWrapper {
    private final ClientWait wait;
    private @Nullable ServletInputStream input;
    private @Nullable BufferedReader reader;

    WatchedRequest(HttpServletRequest request, ClientWait wait) {
        super(request);
        this.wait = wait;
    }

    @Override
    public ServletInputStream getInputStream() throws IOException {
        ServletInputStream own = super.getInputStream();
        input = input != null ? input : new WatchedInput(own, getContentLengthLong(), wait);
        return input;
    }

    @Override
    public BufferedReader getReader() throws IOException {
        BufferedReader own = super.getReader();
        reader = reader != null ? reader : new WatchedReader(own, getContentLengthLong(), wait);
        return reader;
    }

    /** The container reads a whole form when it is first asked for any of it. */
    private Upload form() {
        wait.begin();
        return wait::onUploaded;
    }

    private interface Upload extends AutoCloseable {
        @Override
        void close();
    }

    @Override
    public @Nullable String getParameter(String name) {
        try (Upload form = form()) {
            return super.getParameter(name);
        }
    }

    @Override
    public String @Nullable [] getParameterValues(String name) {
        try (Upload form = form()) {
            return super.getParameterValues(name);
        }
    }

    @Override
    public Enumeration<String> getParameterNames() {
        try (Upload form = form()) {
            return super.getParameterNames();
        }
    }

    @Override
    public Map<String, String[]> getParameterMap() {
        try (Upload form = form()) {
            return super.getParameterMap();
        }
    }

    @Override
    public @Nullable Part getPart(String name) throws IOException, ServletException {
        try (Upload form = form()) {
            return super.getPart(name);
        }
    }

    @Override
    public Collection<Part> getParts() throws IOException, ServletException {
        try (Upload form = form()) {
            return super.getParts();
        }
    }
}
