package dev.loadline.okhttp;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.concurrent.TimeUnit;
import okhttp3.Connection;
import okhttp3.Protocol;

/** Finds pooled connections that the server has closed. OkHttp would find out by sending on them, and then send again. */
final class IdleConnections {
    /** A check takes a millisecond, which busy connections are spared. */
    private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final Cache<Connection, Long> usedAtNanos =
            Caffeine.newBuilder().weakKeys().build();

    static final class Closed extends IOException {
        private static final long serialVersionUID = 1;

        Closed() {
            super("The server had closed the pooled connection");
        }
    }

    void onUsed(Connection connection) {
        usedAtNanos.put(connection, System.nanoTime());
    }

    /** HTTP/2 has a reader of its own, which notices. */
    void check(Connection connection) throws IOException {
        Long lastNanos = usedAtNanos.getIfPresent(connection);
        if (connection.protocol() != Protocol.HTTP_1_1
                || lastNanos == null
                || System.nanoTime() - lastNanos < IDLE_NANOS) {
            return;
        }
        Socket socket = connection.socket();
        try {
            int timeout = socket.getSoTimeout();
            socket.setSoTimeout(1);
            try {
                socket.getInputStream().read();
            } catch (SocketTimeoutException silent) {
                socket.setSoTimeout(timeout);
                return;
            }
        } catch (IOException reset) {
            // As good as closed, and so is one on which the server speaks unasked.
        }
        socket.close();
        throw new Closed();
    }
}
