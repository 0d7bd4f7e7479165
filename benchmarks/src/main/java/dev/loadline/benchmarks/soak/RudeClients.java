package dev.loadline.benchmarks.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.benchmarks.server.Backend;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Clients that leave, dawdle or do nothing, over and over until closed. */
final class RudeClients implements AutoCloseable {
    private static final int PAUSE_MILLIS = 200;

    private final int port;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private interface Manners {
        void show(Socket socket) throws IOException, InterruptedException;
    }

    RudeClients(int port) {
        this.port = port;
        start(2, socket -> send(socket, "GET /rude/leave", 0));
        start(2, socket -> send(socket, "POST /rude/leave", 100));
        start(1, socket -> {
            send(socket, "GET /rude/throw", 0);
            socket.getInputStream().read();
        });
        start(10, socket -> {
            send(socket, "POST /rude/upload", 20);
            for (int i = 0; i < 20; i++) {
                Thread.sleep(100);
                socket.getOutputStream().write('x');
            }
            socket.getInputStream().read();
        });
        start(3, socket -> {
            send(socket, "GET /rude" + Backend.LARGE, 0);
            Thread.sleep(3000);
        });
        start(50, socket -> Thread.sleep(10_000));
    }

    private static void send(Socket socket, String line, int length) throws IOException {
        socket.getOutputStream()
                .write((line + " HTTP/1.1\r\nHost: soak\r\nContent-Length: " + length + "\r\n\r\n").getBytes(UTF_8));
    }

    private void start(int clients, Manners manners) {
        for (int i = 0; i < clients; i++) {
            threads.execute(() -> {
                try {
                    while (true) {
                        visit(manners);
                        Thread.sleep(PAUSE_MILLIS);
                    }
                } catch (InterruptedException e) {
                    // Closed.
                }
            });
        }
    }

    private void visit(Manners manners) throws InterruptedException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(30_000);
            manners.show(socket);
        } catch (IOException e) {
            // A refusal may close the connection.
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
