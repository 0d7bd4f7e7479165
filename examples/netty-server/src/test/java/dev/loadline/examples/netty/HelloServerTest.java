package dev.loadline.examples.netty;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.testkit.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HelloServerTest {
    private static Wire.Response get(int port, String path) throws IOException {
        try (Wire wire = new Wire(port)) {
            return wire.send(Wire.request("GET " + path)).read();
        }
    }

    @Test
    void itFollowsItsFileAndShowsWhatItDoes(@TempDir Path folder) throws IOException {
        Path file = Files.copy(Path.of("loadline.properties"), folder.resolve("loadline.properties"));
        try (HelloServer server = new HelloServer(file, 0, 0)) {
            assertThat(get(server.port, "/reports/1").body()).contains("low");
            Files.writeString(file, "quota.total=1/1h");
            Awaitility.await().until(() -> get(server.port, "/").status() == 429);
            assertThat(get(server.status.port(), "/").body()).contains("quota_exceeded", "new settings");
        }
    }
}
