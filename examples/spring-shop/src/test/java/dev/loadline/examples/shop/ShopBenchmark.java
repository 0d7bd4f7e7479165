package dev.loadline.examples.shop;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import dev.loadline.testkit.Wire;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import org.awaitility.Awaitility;

/** The shop, in a JVM of its own, under {@code ./loadline load} at three times the capacity that it is measured to have. */
final class ShopBenchmark {
    private static final Path ROOT = Path.of(System.getProperty("loadline.root"));
    private static final Path MODULE = ROOT.resolve("examples/spring-shop");
    private static final int CALM_SECONDS = 20;
    private static final int OVERLOAD_SECONDS = 40;
    private static final int STREAMS = 50;

    /** One request in 20 of the mix is a probe, which needs no connection and counts for no goodput. */
    private static final double WORK_SHARE = 0.95;

    private ShopBenchmark() {}

    public static void main(String[] args) throws Exception {
        Map<String, String> stacks = new LinkedHashMap<>();
        stacks.put("MVC", "--spring.threads.virtual.enabled=false");
        if (Runtime.version().feature() >= 21) {
            stacks.put("MVC, virtual threads", "--spring.threads.virtual.enabled=true");
        } else {
            System.err.println("Virtual threads are left out. For them, set JAVA_HOME to JDK 21 or later.");
        }
        stacks.put("WebFlux", "--spring.main.web-application-type=reactive");
        System.out.println(
                "| Stack | Mode | Capacity | Refused in the calm | Goodput | Checkouts served | Checkout p99 | Liveness p99 |");
        for (Map.Entry<String, String> stack : stacks.entrySet()) {
            double capacity;
            try (Instance shop = new Instance(stack.getValue(), "--loadline.mode=off")) {
                capacity = shop.capacity();
                report(
                        stack.getKey(),
                        "off",
                        capacity,
                        shop.load(capacity / 2, 5),
                        shop.load(3 * capacity, OVERLOAD_SECONDS));
            }
            try (Instance shop = new Instance(stack.getValue())) {
                for (int i = 0; i < STREAMS; i++) {
                    shop.streams.add(new Wire(shop.port).send(Wire.request("GET /offers")));
                }
                report(
                        stack.getKey(),
                        "enforce",
                        capacity,
                        shop.load(capacity / 2, CALM_SECONDS),
                        shop.load(3 * capacity, OVERLOAD_SECONDS));
            }
        }
    }

    private static void report(String stack, String mode, double capacity, JsonObject calm, JsonObject overload) {
        JsonObject checkout = row(overload, "checkout");
        JsonObject liveness = row(overload, "liveness");
        double served = overload.getObject("total").getDouble("served") - liveness.getDouble("served");
        System.out.printf(
                Locale.ROOT,
                "| %s | %s | %.0f/s | %d of %d | %.1f%% | %d of %d | %.0f ms | %.0f ms, %d lost |%n",
                stack,
                mode,
                capacity,
                calm.getObject("total").getInt("refused"),
                calm.getObject("total").getInt("sent"),
                100 * served / OVERLOAD_SECONDS / capacity,
                checkout.getInt("served"),
                checkout.getInt("sent"),
                checkout.getDouble("p99Millis", Double.NaN),
                liveness.getDouble("p99Millis", Double.NaN),
                liveness.getInt("sent") - liveness.getInt("served"));
    }

    private static JsonObject row(JsonObject results, String name) {
        return results.getArray("requests").stream()
                .map(JsonObject.class::cast)
                .filter(row -> row.getString("name").equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static final class Instance implements AutoCloseable {
        final int port;
        final List<Wire> streams = new ArrayList<>();
        private final Process process;

        Instance(String... options) throws IOException {
            try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                port = free.getLocalPort();
            }
            List<String> command = new ArrayList<>(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-cp",
                    System.getProperty("java.class.path"),
                    Shop.class.getName(),
                    "--server.port=" + port));
            command.addAll(List.of(options));
            process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(
                            MODULE.resolve("target/shop.log").toFile()))
                    .start();
            Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
            for (String request :
                    List.of("GET /actuator/health/readiness", "POST /checkout?product=1", "GET /orders/1")) {
                Awaitility.await()
                        .atMost(Duration.ofMinutes(1))
                        .ignoreExceptions()
                        .until(() -> {
                            try (Wire wire = new Wire(port)) {
                                return wire.send(Wire.request(request, "Content-Length: 0"))
                                                .read()
                                                .status()
                                        == 200;
                            }
                        });
            }
        }

        /** What 20 clients get, each sending its next request when it has its answer. The first 10 seconds are to warm up. */
        double capacity() throws InterruptedException {
            LongAdder served = new LongAdder();
            ExecutorService clients = Executors.newCachedThreadPool();
            for (int i = 0; i < 20; i++) {
                var unused = clients.submit(() -> {
                    while (!clients.isShutdown()) {
                        try (Wire wire = new Wire(port)) {
                            served.add(
                                    wire.send(Wire.request("GET /recommendations"))
                                                            .read()
                                                            .status()
                                                    == 200
                                            ? 1
                                            : 0);
                        }
                    }
                    return null;
                });
            }
            Thread.sleep(10_000);
            served.reset();
            Thread.sleep(10_000);
            double perSecond = served.sum() / 10.0;
            clients.shutdown();
            return perSecond;
        }

        JsonObject load(double workPerSecond, int seconds) throws Exception {
            Path json = MODULE.resolve("target/load.json");
            Files.deleteIfExists(json);
            new ProcessBuilder(
                            ROOT.resolve("loadline").toString(),
                            "load",
                            "http://127.0.0.1:" + port,
                            "--mix",
                            MODULE.resolve("mix.properties").toString(),
                            "--rate",
                            Double.toString(workPerSecond / WORK_SHARE),
                            "--duration",
                            seconds + "s",
                            "--json",
                            json.toString())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(
                            MODULE.resolve("target/load.log").toFile()))
                    .start()
                    .waitFor();
            return JsonParser.object().from(Files.readString(json));
        }

        @Override
        public void close() throws IOException {
            process.destroyForcibly().onExit().join();
            for (Wire stream : streams) {
                stream.close();
            }
        }
    }
}
