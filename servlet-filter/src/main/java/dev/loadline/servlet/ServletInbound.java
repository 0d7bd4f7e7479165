package dev.loadline.servlet;

import dev.loadline.backpressure.ThreadUse;
import dev.loadline.shedding.Handler;
import dev.loadline.shedding.InboundRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.security.Principal;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/** A servlet request, as the gate reads it. */
record ServletInbound(HttpServletRequest request, String path, RequestThreads pool, Framework framework)
        implements InboundRequest {
    ServletInbound(HttpServletRequest request, RequestThreads pool, Framework framework) {
        this(request, pathOf(request), pool, framework);
    }

    @Override
    public String method() {
        return request.getMethod();
    }

    /** The path that the container routes by. The request URI is raw, and could be made to look like another. */
    private static String pathOf(HttpServletRequest request) {
        String rest = request.getPathInfo();
        String servlet = request.getServletPath();
        return rest == null ? servlet : servlet.isEmpty() ? rest : servlet + rest;
    }

    @Override
    public @Nullable String header(String name) {
        return lines(request, name);
    }

    @Override
    public @Nullable String forwardingHeader(String name) {
        return lines(unwrapped(), name);
    }

    @Override
    public @Nullable String peerAddress() {
        return unwrapped().getRemoteAddr();
    }

    /** An earlier filter may have believed a forwarding header from anyone. Only {@code trust.proxies} decides that. */
    private HttpServletRequest unwrapped() {
        HttpServletRequest inner = request;
        while (inner instanceof HttpServletRequestWrapper wrapper) {
            inner = (HttpServletRequest) wrapper.getRequest();
        }
        return inner;
    }

    private static @Nullable String lines(HttpServletRequest request, String name) {
        return request.getHeader(name) == null ? null : String.join(",", Collections.list(request.getHeaders(name)));
    }

    @Override
    public @Nullable Handler handler() {
        return framework.handlerOf(method(), path);
    }

    @Override
    public long queuedNanos() {
        Workers.Task task = Workers.current();
        return task == null ? -1 : task.takeWaitedNanos();
    }

    @Override
    public @Nullable ThreadUse threads() {
        return pool.use();
    }

    @Override
    public @Nullable String principal() {
        return principalOf(request);
    }

    static @Nullable String principalOf(HttpServletRequest request) {
        Principal user = request.getUserPrincipal();
        return user == null ? null : user.getName();
    }
}
