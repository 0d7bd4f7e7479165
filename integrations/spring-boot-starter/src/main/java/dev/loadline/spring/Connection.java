package dev.loadline.spring;

import dev.loadline.netty.LoopLag;
import dev.loadline.shedding.InboundRequest;
import io.netty.channel.EventLoop;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.ClassUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.scheduler.Schedulers;
import reactor.netty.http.server.HttpServerRequest;

/**
 * What the server knows of a reactive request, before Spring has applied any forwarding headers to it.
 *
 * @param executor where the request goes on after a wait
 * @param queuedNanos see {@link InboundRequest#queuedNanos()}
 */
record Connection(
        Executor executor, long queuedNanos, @Nullable String peerAddress, Function<String, List<String>> headers) {
    private static final boolean HAS_NETTY = isPresent("reactor.netty.http.server.HttpServerRequest");
    private static final boolean HAS_SERVLETS = isPresent("jakarta.servlet.http.HttpServletRequest");
    private static final boolean HAS_JETTY = isPresent("org.eclipse.jetty.server.Request");
    private static final Executor ANY_THREAD = task -> Schedulers.parallel().schedule(task);

    private static boolean isPresent(String type) {
        return ClassUtils.isPresent(type, Connection.class.getClassLoader());
    }

    static Connection of(ServerWebExchange exchange) {
        ServerHttpRequest request = exchange.getRequest();
        Object original;
        try {
            original = ServerHttpRequestDecorator.getNativeRequest(request);
        } catch (IllegalArgumentException | IllegalStateException mock) {
            original = request;
        }
        Connection known = HAS_NETTY ? OnNetty.of(original) : null;
        known = known == null && HAS_SERVLETS ? OnServlets.of(original) : known;
        known = known == null && HAS_JETTY ? OnJetty.of(original) : known;
        return known != null
                ? known
                : new Connection(
                        ANY_THREAD,
                        -1,
                        InboundRequest.addressOf(request.getRemoteAddress()),
                        name -> Messages.values(request.getHeaders(), name));
    }

    // Each server has a class of its own, because each is optional.

    private static final class OnNetty {
        static @Nullable Connection of(Object original) {
            if (!(original instanceof HttpServerRequest request
                    && original instanceof reactor.netty.Connection connection)) {
                return null;
            }
            EventLoop loop = connection.channel().eventLoop();
            return new Connection(
                    loop,
                    loop.inEventLoop() ? LoopLag.waitedNanos(loop) : -1,
                    InboundRequest.addressOf(request.connectionRemoteAddress()),
                    request.requestHeaders()::getAll);
        }
    }

    private static final class OnServlets {
        static @Nullable Connection of(Object original) {
            return original instanceof HttpServletRequest request
                    ? new Connection(
                            ANY_THREAD, -1, request.getRemoteAddr(), name -> Collections.list(request.getHeaders(name)))
                    : null;
        }
    }

    private static final class OnJetty {
        static @Nullable Connection of(Object original) {
            return original instanceof org.eclipse.jetty.server.Request request
                    ? new Connection(
                            ANY_THREAD,
                            -1,
                            InboundRequest.addressOf(
                                    request.getConnectionMetaData().getRemoteSocketAddress()),
                            request.getHeaders()::getValuesList)
                    : null;
        }
    }
}
