package dev.loadline.testkit;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;

/** A real server per test, with its gate on virtual time. Every test must leave the gate empty. */
public abstract class ServerFixture {
    protected final VirtualTime time = new VirtualTime();
    protected final App app = new App();

    private final List<Wire> wires = new ArrayList<>();
    private @Nullable Server server;

    /** A running server on the loopback address. */
    public interface Server {
        int port();

        Load load();

        void stop() throws Exception;
    }

    /** What the gate holds, and how many requests it has refused. */
    public record Load(int inFlight, int waiting, int streams, long rejected) {}

    /** Serves {@link #app} at every path, behind a gate with these settings that runs on {@link #time}. */
    protected abstract Server startServer(Map<String, String> settings) throws Exception;

    /** Each setting is {@code key=value}. */
    protected final void start(String... settings) throws Exception {
        server = startServer(Stream.of(settings)
                .map(setting -> setting.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
    }

    @AfterEach
    final void endsWithNothingInFlight() throws Exception {
        if (server == null) {
            return;
        }
        try {
            app.finishAll();
            await(() -> load().inFlight() == 0 && load().waiting() == 0 && load().streams() == 0);
        } finally {
            for (Wire wire : wires) {
                wire.close();
            }
            server.stop();
        }
    }

    protected final int port() {
        return requireNonNull(server).port();
    }

    protected final Load load() {
        return requireNonNull(server).load();
    }

    protected final Wire connect() throws IOException {
        Wire wire = new Wire(port());
        wires.add(wire);
        return wire;
    }

    protected final Wire send(String request, String... headers) throws IOException {
        return connect().send(Wire.request(request, headers));
    }

    /** Sends a request and reads its response. Returns when the gate is as it was, which is a moment later. */
    protected final Wire.Response call(String request, String... headers) throws IOException {
        int before = load().inFlight();
        try (Wire wire = send(request, headers)) {
            return wire.read();
        } finally {
            await(() -> load().inFlight() <= before);
        }
    }

    /** Sends a GET, and returns when the application has it. */
    protected final Wire run(String path, String... headers) throws IOException {
        Wire wire = send("GET " + path, headers);
        await(() -> app.started().contains(path));
        return wire;
    }

    /** Sends a request, and returns when it is in the queue. */
    protected final Wire enqueue(String request, String... headers) throws IOException {
        int before = load().waiting();
        Wire wire = send(request, headers);
        await(() -> load().waiting() == before + 1);
        return wire;
    }

    protected static void await(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(ofMillis(2))
                .atMost(ofSeconds(20))
                .until(condition);
    }
}
