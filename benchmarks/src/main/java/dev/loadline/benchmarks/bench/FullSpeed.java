package dev.loadline.benchmarks.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.benchmarks.report.Table;
import dev.loadline.benchmarks.server.ServerProcess;
import dev.loadline.benchmarks.server.Transport;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A trivial handler at full speed, without and with Loadline. The two servers take turns, so that they share the noise. */
final class FullSpeed {
    private static final int CONNECTIONS = 8;
    private static final int WARM_TURNS = 20;
    private static final int TURNS = 40;
    private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final byte[] REQUEST = "GET /work HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(UTF_8);

    private FullSpeed() {}

    static Table table() throws IOException, InterruptedException {
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("Trivial handler", "Without", "With", "Median ratio")));
        for (Transport transport : Transport.values()) {
            try (ServerProcess without = start(transport, Contender.NONE);
                    ServerProcess with = start(transport, Contender.LOADLINE)) {
                double[] totals = new double[2];
                double[] ratios = new double[TURNS];
                for (int turn = -WARM_TURNS; turn < TURNS; turn++) {
                    double bare = perSecond(without.address());
                    double guarded = perSecond(with.address());
                    if (turn >= 0) {
                        totals[0] += bare / TURNS;
                        totals[1] += guarded / TURNS;
                        ratios[turn] = guarded / bare;
                    }
                }
                Arrays.sort(ratios);
                rows.add(List.of(
                        transport.title(),
                        Math.round(totals[0]) + "/s",
                        Math.round(totals[1]) + "/s",
                        Table.percent(ratios[TURNS / 2])));
            }
        }
        return new Table(rows);
    }

    private static ServerProcess start(Transport transport, Contender contender) throws IOException {
        return new ServerProcess(Work.class, transport.name(), Work.TRIVIAL.name(), contender.name(), "0");
    }

    /** One thread keeps a request under way on each connection. Each response is small enough to come in one read. */
    private static double perSecond(URI server) throws IOException {
        Socket[] sockets = new Socket[CONNECTIONS];
        byte[] buffer = new byte[4096];
        long answers = 0;
        long startNanos = System.nanoTime();
        try {
            for (int i = 0; System.nanoTime() - startNanos < TURN_NANOS; i = (i + 1) % CONNECTIONS) {
                if (sockets[i] != null) {
                    String response = new String(
                            buffer, 0, Math.max(0, sockets[i].getInputStream().read(buffer)), UTF_8);
                    answers += response.startsWith("HTTP/1.1 200") ? 1 : 0;
                    if (response.contains("Connection: close")) {
                        sockets[i].close();
                    }
                }
                if (sockets[i] == null || sockets[i].isClosed()) {
                    sockets[i] = new Socket(server.getHost(), server.getPort());
                    sockets[i].setSoTimeout(10_000);
                }
                sockets[i].getOutputStream().write(REQUEST);
            }
            return answers * 1e9 / (System.nanoTime() - startNanos);
        } finally {
            for (Socket socket : sockets) {
                if (socket != null) {
                    socket.close();
                }
            }
        }
    }
}
