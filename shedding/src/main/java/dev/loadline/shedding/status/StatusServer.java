package dev.loadline.shedding.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.loadline.core.internal.DaemonThreads;
import dev.loadline.shedding.Reply;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Serves a {@link StatusView} on a port of its own, where it is out of the overload's way. */
public final class StatusServer implements AutoCloseable {
    private static final int THREADS = 4;

    private final HttpServer server;

    /** When it is full, the JDK's server closes the connection. */
    private final ExecutorService threads = new ThreadPoolExecutor(
            THREADS,
            THREADS,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(64),
            DaemonThreads.named("loadline-status"));

    /** Whoever can reach the address can read the view, so prefer the loopback address. */
    public StatusServer(StatusView view, InetSocketAddress address) throws IOException {
        server = HttpServer.create(address, 0);
        server.createContext("/", exchange -> answer(view, exchange));
        server.setExecutor(threads);
        server.start();
    }

    private static void answer(StatusView view, HttpExchange exchange) throws IOException {
        try (exchange) {
            if (!exchange.getRequestMethod().equals("GET")) {
                exchange.getResponseHeaders().set("Allow", "GET");
                exchange.sendResponseHeaders(405, -1);
                return;
            }
            Reply reply = view.reply(exchange.getRequestHeaders().getFirst("Accept"));
            byte[] body = reply.body().getBytes(UTF_8);
            reply.headers().forEach(exchange.getResponseHeaders()::set);
            exchange.sendResponseHeaders(reply.status(), body.length);
            exchange.getResponseBody().write(body);
        }
    }

    public int port() {
        return server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdown();
    }
}
