package dev.loadline.servlet;

import io.undertow.server.HandlerWrapper;
import io.undertow.server.HttpHandler;
import org.xnio.XnioWorker;

/**
 * Shows {@link LoadlineFilter} how many workers Undertow has, and how long requests wait for one:
 * {@code deploymentInfo.addInitialHandlerChainWrapper(new UndertowHook())}.
 */
public final class UndertowHook implements HandlerWrapper {
    public UndertowHook() {}

    @Override
    public HttpHandler wrap(HttpHandler next) {
        return exchange -> {
            XnioWorker pool = exchange.getConnection().getWorker();
            int size = pool.getMXBean().getMaxWorkerPoolSize();
            exchange.setDispatchExecutor(task -> pool.execute(Workers.timed(task, size)));
            next.handleRequest(exchange);
        };
    }
}
