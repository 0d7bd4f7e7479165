package dev.loadline.redis;

import dev.loadline.testkit.Programs;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;

/** A Redis or Valkey of our own, on the loopback address. It keeps its port through restarts. */
final class RedisServer implements AutoCloseable {
    final int port;
    private final List<String> command = new ArrayList<>();
    private final Path log = Files.createTempFile("loadline-redis", ".log");
    private Process process;

    RedisServer() throws IOException {
        this(port -> List.of("--port", "" + port));
    }

    RedisServer(IntFunction<List<String>> options) throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        command.addAll(List.of(Programs.find("redis-server", "valkey-server"), "--bind", "127.0.0.1", "--save", ""));
        command.addAll(options.apply(port));
        start();
    }

    String address() {
        return "redis://127.0.0.1:" + port;
    }

    void start() throws IOException {
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Programs.awaitIn(log, "Ready to accept");
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    void signal(String name) throws IOException {
        Programs.signal(process, name);
    }

    <T> T ask(Function<RedisCommands<String, String>, T> question) {
        try (RedisClient client = RedisClient.create(address());
                StatefulRedisConnection<String, String> connection = client.connect()) {
            return question.apply(connection.sync());
        }
    }

    @Override
    public void close() throws IOException {
        kill();
        Files.delete(log);
    }
}
