package dev.loadline.examples.shop;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import dev.loadline.testkit.Programs;
import dev.loadline.testkit.Wire;
import java.io.IOException;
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
    private static final int PHASE_SECONDS = 30;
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
                "| Stack | Loadline | Capacity | Refused in the calm | Goodput | Checkouts served | Checkout p99 | Liveness p99 |");
        for (Map.Entry<String, String> stack : stacks.entrySet()) {
            double capacity;
            try (Instance shop = new Instance(stack.getValue(), "--loadline.mode=off")) {
                capacity = shop.capacity();
                report(stack.getKey(), "off", capacity, shop.step(capacity, PHASE_SECONDS / 3));
            }
            try (Instance shop = new Instance(stack.getValue())) {
                for (int i = 0; i < STREAMS; i++) {
                    shop.streams.add(new Wire(shop.port).send(Wire.request("GET /offers")));
                }
                // In the first overload the JVM is still compiling, on the cores that it shares with the generator.
                for (String overload : List.of("first overload", "second overload")) {
                    report(stack.getKey(), overload, capacity, shop.step(capacity, PHASE_SECONDS));
                }
            }
        }
    }

    private static void report(String stack, String mode, double capacity, JsonObject results) {
        JsonObject calm = results.getArray("phases").getObject(0);
        JsonObject overload = results.getArray("phases").getObject(1);
        JsonObject checkout = row(results, "checkout");
        JsonObject liveness = row(results, "liveness");
        double probeShare = liveness.getDouble("served") / Math.max(1, overload.getDouble("served"));

        System.out.printf(
                Locale.ROOT,
                "| %s | %s | %.0f/s | %d of %d | %.1f%% | %d of %d | %.0f ms | %.0f ms, %d lost |%n",
                stack,
                mode,
                capacity,
                calm.getInt("refused"),
                calm.getInt("sent"),
                100 * overload.getDouble("goodputPerSecond") * (1 - probeShare) / capacity,
                checkout.getInt("served"),
                checkout.getInt("sent"),
                checkout.getDouble("p99Millis", Double.NaN),
                liveness.getDouble("p99Millis", Double.NaN),
                liveness.getInt("sent") - liveness.getInt("served"));
    }

    /** One kind of request, during the overload. */
    private static JsonObject row(JsonObject results, String name) {
        return results.getArray("requestsByPhase").getArray(1).stream()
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
            Path log = MODULE.resolve("target/shop.log");
            List<String> command = new ArrayList<>(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-cp",
                    System.getProperty("java.class.path"),
                    Shop.class.getName(),
                    "--server.port=0"));
            command.addAll(List.of(options));
            process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
            port = Programs.portIn(log, "started on port (\\d+)");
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

        /** Half of the capacity and then three times it, each for this long. */
        JsonObject step(double capacity, int seconds) throws Exception {
            Path json = MODULE.resolve("target/load.json");
            Files.deleteIfExists(json);
            new ProcessBuilder(
                            ROOT.resolve("loadline").toString(),
                            "load",
                            "http://127.0.0.1:" + port,
                            "--mix",
                            MODULE.resolve("mix.properties").toString(),
                            "--shape",
                            "step",
                            "--rate",
                            Double.toString(capacity / 2 / WORK_SHARE),
                            "--peak",
                            Double.toString(3 * capacity / WORK_SHARE),
                            "--duration",
                            2 * seconds + "s",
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
