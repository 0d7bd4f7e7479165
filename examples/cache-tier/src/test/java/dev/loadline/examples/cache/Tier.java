package dev.loadline.examples.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.loadline.routing.Coordination;
import dev.loadline.routing.Router;
import dev.loadline.testkit.Programs;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;

/** ZooKeeper in this JVM, four servers in their own, and a router. */
final class Tier implements AutoCloseable {
    final TestingServer zooKeeper = new TestingServer(
            new InstanceSpec(
                    null, -1, -1, -1, true, -1, 500, -1, Map.of("clientPortAddress", "127.0.0.1"), "127.0.0.1"),
            true);
    final List<Node> nodes = new ArrayList<>();
    final Router router;
    private final CuratorFramework curator = CacheClient.connect(zooKeeper.getConnectString());

    record Node(Process process, Path log) {
        String address() {
            return Programs.awaitIn(log, "Serving at (\\S+),").group(1);
        }

        String status() throws IOException {
            URLConnection page = URI.create("http://127.0.0.1:" + Programs.portIn(log, "on port (\\d+)\\R"))
                    .toURL()
                    .openConnection();
            page.setRequestProperty("Accept", "application/json");
            try (InputStream json = page.getInputStream()) {
                return new String(json.readAllBytes(), UTF_8);
            }
        }

        void kill() {
            process.destroyForcibly().onExit().join();
        }
    }

    Tier() throws Exception {
        router = Router.of(Coordination.zooKeeper(curator, "/cache"));
        try {
            for (int i = 0; i < 4; i++) {
                Path log = Files.createTempFile("loadline-cache", ".log");
                nodes.add(new Node(
                        Programs.java(CacheServer.class, zooKeeper.getConnectString())
                                .redirectErrorStream(true)
                                .redirectOutput(log.toFile())
                                .start(),
                        log));
            }
            for (Node node : nodes) {
                awaitStatus(node, "\"servers\":4");
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    static void awaitStatus(Node node, String text) {
        await().atMost(Duration.ofMinutes(1)).until(node::status, status -> status.contains(text));
    }

    /** Waits for one. */
    Node assigner() {
        return await().atMost(Duration.ofMinutes(1))
                .until(
                        () -> {
                            for (Node node : nodes) {
                                if (node.process().isAlive() && node.status().contains("\"assigner\":true")) {
                                    return node;
                                }
                            }
                            return null;
                        },
                        Objects::nonNull);
    }

    @Override
    public void close() throws IOException {
        for (Node node : nodes) {
            node.kill();
            Files.delete(node.log());
        }
        router.close();
        curator.close();
        zooKeeper.close();
    }
}
