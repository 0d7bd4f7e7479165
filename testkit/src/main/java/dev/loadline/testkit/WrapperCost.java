package dev.loadline.testkit;

import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** What a wrapper adds to a request on the loopback interface. The two clients take turns, so that they share the noise. */
public final class WrapperCost {
    private static final int WARM_TURNS = 30;
    private static final int TURNS = 31;
    private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private WrapperCost() {}

    /** Prints a table row for a small and for a large response. */
    public static void print(String name, ClientContract.Client bare, ClientContract.Client wrapped) throws Exception {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        byte[] bytes = new byte[1 << 20];
        server.createContext("/", exchange -> {
            int size = Integer.parseInt(exchange.getRequestURI().getQuery());
            exchange.sendResponseHeaders(200, size);
            exchange.getResponseBody().write(bytes, 0, size);
            exchange.close();
        });
        server.start();
        try {
            for (int size : new int[] {100, bytes.length}) {
                ClientContract.Request request = new ClientContract.Request(
                        "GET",
                        URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/?" + size),
                        Map.of(),
                        "",
                        cancel -> {});
                compare(name, size + " B", () -> bare.send(request), () -> wrapped.send(request));
            }
        } finally {
            bare.close();
            wrapped.close();
            server.stop(0);
        }
    }

    /** Prints a table row for two ways to do the same thing. */
    public static void compare(String name, String input, Callable<?> bare, Callable<?> wrapped) throws Exception {
        double[][] micros = new double[3][TURNS];
        for (int turn = -WARM_TURNS; turn < TURNS; turn++) {
            int at = Math.max(0, turn);
            micros[0][at] = microsEach(bare);
            micros[1][at] = microsEach(wrapped);
            micros[2][at] = micros[1][at] / micros[0][at];
        }
        Stream.of(micros).forEach(Arrays::sort);
        System.out.printf(
                Locale.ROOT,
                "| %s | %s | %.0f us bare | %.0f us wrapped | %.2fx |%n",
                name,
                input,
                micros[0][TURNS / 2],
                micros[1][TURNS / 2],
                micros[2][TURNS / 2]);
    }

    private static double microsEach(Callable<?> work) throws Exception {
        long startNanos = System.nanoTime();
        int count = 0;
        for (; System.nanoTime() - startNanos < TURN_NANOS; count++) {
            work.call();
        }
        return (double) (System.nanoTime() - startNanos) / 1e3 / count;
    }
}
