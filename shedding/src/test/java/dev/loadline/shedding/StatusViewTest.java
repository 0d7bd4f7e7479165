package dev.loadline.shedding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.shedding.status.StatusServer;
import dev.loadline.shedding.status.StatusView;
import dev.loadline.testkit.Programs;
import dev.loadline.testkit.Wire;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusViewTest extends GateFixture {
    private static final String HOSTILE = "</script><img src=x onerror=\"document.title='ran'\">\\\u2028";

    private StatusView view;

    record Row(String name, OptionalInt limit, Mode mode) {}

    @BeforeEach
    void overload() {
        start("limit.fixed=2", "queue.size=1");
        view = new StatusView(gate)
                .show("destinations", () -> List.of(new Row(HOSTILE, OptionalInt.empty(), Mode.OFF)));
        ((Permit) send(RequestContext.of(Priority.CRITICAL).withRoute("checkout"))
                        .join())
                .release(Outcome.SUCCESS);
        gate.update(settings -> settings.fixedLimit(1));
        time.advance(Duration.ZERO);
        hold();
        assertThat(send(Priority.NORMAL)).isNotDone();
        gate.admit(RequestContext.of(Priority.LOW).withRoute(HOSTILE));
    }

    @Test
    void theJsonHasTheFiguresAndStaysBounded() throws Exception {
        JsonObject status = JsonParser.object().from(view.json());
        assertThat(status)
                .containsEntry("limit", 1)
                .containsEntry("inFlight", 1)
                .containsEntry("waiting", 1)
                .containsEntry("mode", "enforce");
        assertThat(status.getArray("requests").getObject(1))
                .isEqualTo(Map.of(
                        "route", HOSTILE, "priority", "low", "refused", true, "result", "queue_full", "count", 1));
        assertThat(status.getObject("tables").getArray("destinations").getObject(0))
                .containsEntry("limit", null)
                .containsEntry("mode", "off");

        for (int i = 0; i < 1000; i++) {
            gate.admit(RequestContext.of(Priority.LOW).withRoute("route " + i));
            gate.update(settings -> {});
        }
        status = JsonParser.object().from(view.json());
        assertThat(status.getArray("requests")).hasSize(101);
        assertThat(status.getArray("decisions")).hasSize(50);
    }

    @Test
    void theServerOnlyReads() throws IOException {
        try (StatusServer server = new StatusServer(view, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                Wire wire = new Wire(server.port())) {
            assertThat(wire.send(Wire.request("GET /")).read().header("Content-Type"))
                    .isEqualTo("application/json");
            assertThat(wire.send(Wire.request("POST /", "Content-Length: 0"))
                            .read()
                            .status())
                    .isEqualTo(405);
        }
    }

    @Test
    void thePageKeepsItselfUpToDateAndShowsRequestTextAsText(@TempDir Path profile) throws Exception {
        AtomicInteger polls = new AtomicInteger();
        view.show(
                "polls",
                () -> List.of(new Row("poll " + Math.min(2, polls.incrementAndGet()), OptionalInt.empty(), Mode.OFF)));
        try (StatusServer server = new StatusServer(view, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            List<String> command = new ArrayList<>(List.of(
                    Programs.find("chromium", "chromium-browser", "google-chrome"),
                    "--headless",
                    "--disable-gpu",
                    "--disable-quic",
                    "--no-first-run",
                    "--disable-background-networking",
                    "--disable-component-update",
                    "--disable-sync",
                    "--no-proxy-server",
                    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                    "--user-data-dir=" + profile,
                    "--virtual-time-budget=3500",
                    "--dump-dom",
                    "http://127.0.0.1:" + server.port() + "/any/path"));
            if (System.getProperty("user.name").equals("root")) {
                command.add(1, "--no-sandbox");
            }
            Process browser = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            String page = new String(browser.getInputStream().readAllBytes(), UTF_8);
            assertThat(browser.waitFor()).isZero();

            assertThat(page)
                    .contains(
                            "<title>Loadline</title>",
                            ">poll 2<",
                            ">checkout<",
                            ">queue full<",
                            "Limit<b class=\"\">1</b>")
                    .contains(
                            ">limit 2 to 1: the settings changed<",
                            ">began refusing low work: queue full<",
                            "&lt;/script&gt;&lt;img src=x")
                    .doesNotContain("<img");
        }
    }
}
