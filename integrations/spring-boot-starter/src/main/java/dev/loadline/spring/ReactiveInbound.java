package dev.loadline.spring;

import dev.loadline.shedding.Handler;
import dev.loadline.shedding.InboundRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;

/** A WebFlux request, as the gate reads it. */
record ReactiveInbound(ServerHttpRequest request, String path, Connection connection, HandlerTable handlers)
        implements InboundRequest {
    ReactiveInbound(ServerHttpRequest request, Connection connection, HandlerTable handlers) {
        this(request, pathOf(request), connection, handlers);
    }

    /** To Spring an escaped slash or semicolon is part of its segment, so it must not look like structure to the gate. */
    private static String pathOf(ServerHttpRequest request) {
        StringBuilder path = new StringBuilder();
        for (PathContainer.Element element :
                request.getPath().pathWithinApplication().elements()) {
            path.append(
                    element instanceof PathContainer.PathSegment segment
                            ? segment.valueToMatch().replace("/", "%2F").replace(";", "%3B")
                            : "/");
        }
        return path.toString();
    }

    @Override
    public String method() {
        return request.getMethod().name();
    }

    @Override
    public @Nullable String header(String name) {
        return joined(Messages.values(request.getHeaders(), name));
    }

    @Override
    public @Nullable String forwardingHeader(String name) {
        return joined(connection.headers().apply(name));
    }

    private static @Nullable String joined(List<String> lines) {
        return lines.isEmpty() ? null : String.join(",", lines);
    }

    @Override
    public @Nullable String peerAddress() {
        return connection.peerAddress();
    }

    @Override
    public long queuedNanos() {
        return connection.queuedNanos();
    }

    @Override
    public @Nullable Handler handler() {
        return handlers.find(method(), path);
    }
}
