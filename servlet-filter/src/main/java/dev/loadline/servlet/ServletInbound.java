package dev.loadline.servlet;

import dev.loadline.shedding.InboundRequest;
import jakarta.servlet.http.HttpServletRequest;
import java.security.Principal;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/** A servlet request, as the gate reads it. */
record ServletInbound(HttpServletRequest request) implements InboundRequest {
    @Override
    public String method() {
        return request.getMethod();
    }

    /** The path that the container routes by. The request URI is raw, and could be made to look like another. */
    @Override
    public String path() {
        String rest = request.getPathInfo();
        return rest == null ? request.getServletPath() : request.getServletPath() + rest;
    }

    @Override
    public @Nullable String header(String name) {
        return request.getHeader(name) == null ? null : String.join(",", Collections.list(request.getHeaders(name)));
    }

    @Override
    public @Nullable String peerAddress() {
        return request.getRemoteAddr();
    }

    @Override
    public @Nullable String principal() {
        Principal user = request.getUserPrincipal();
        return user == null ? null : user.getName();
    }
}
