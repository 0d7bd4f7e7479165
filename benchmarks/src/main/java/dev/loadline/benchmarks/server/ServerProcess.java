package dev.loadline.benchmarks.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.benchmarks.load.Generator;
import dev.loadline.benchmarks.load.Plan;
import dev.loadline.benchmarks.load.Results;
import dev.loadline.core.internal.DaemonThreads;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateSnapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * A server in a JVM of its own, so that it shares no heap or collector with the generator. The child prints its port,
 * then its gate's state ten times a second, and exits when its standard input closes, so it cannot outlive the parent.
 */
public final class ServerProcess implements AutoCloseable {
    private static final String PORT = "port ";
    private static final String STATE = "state ";
    private static final String SCRATCH = "loadline.scratch";

    private final Path scratch = Files.createTempDirectory("loadline-server");
    private final Process process;
    private final CompletableFuture<Integer> port = new CompletableFuture<>();
    private final Queue<State> states = new ConcurrentLinkedQueue<>();

    /** The limit is NaN while there is none. */
    public record State(long atNanos, double limit, int inFlight, int waiting) {}

    /** The main class must call {@link #serve}. */
    public ServerProcess(Class<?> main, String... args) throws IOException {
        this(List.of(), main, args);
    }

    public ServerProcess(List<String> jvmOptions, Class<?> main, String... args) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms256m",
                "-Dcsp.sentinel.log.dir=" + scratch,
                "-D" + SCRATCH + "=" + scratch,
                "-Dorg.slf4j.simpleLogger.defaultLogLevel="
                        + System.getProperty("org.slf4j.simpleLogger.defaultLogLevel", "error"),
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(1, jvmOptions);
        command.addAll(List.of(args));
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        DaemonThreads.named("server-output").newThread(this::readOutput).start();
    }

    /** The child's side. Does not return. */
    public static void serve(Transport transport, Backend backend, Front front) {
        Gate gate = front.gate();
        int status = 0;
        try {
            System.out.println(PORT + transport.start(backend, front, Path.of(System.getProperty(SCRATCH))));
            if (gate != null) {
                Executors.newSingleThreadScheduledExecutor()
                        .scheduleAtFixedRate(() -> print(gate.snapshot()), 0, 100, TimeUnit.MILLISECONDS);
            }
            while (System.in.read() >= 0) {
                backend.change();
            }
        } catch (Exception e) {
            LoggerFactory.getLogger(ServerProcess.class).error("The server failed", e);
            status = 1;
        }
        Runtime.getRuntime().halt(status);
    }

    private static void print(GateSnapshot state) {
        System.out.println(STATE + (state.limit().isPresent() ? state.limit().getAsInt() : Double.NaN) + " "
                + state.inFlight() + " " + state.waiting());
    }

    private void readOutput() {
        process.inputReader(UTF_8).lines().forEach(line -> {
            String[] words = line.split(" ", -1);
            if (line.startsWith(PORT)) {
                port.complete(Integer.valueOf(words[1]));
            } else if (line.startsWith(STATE)) {
                states.add(new State(
                        System.nanoTime(),
                        Double.parseDouble(words[1]),
                        Integer.parseInt(words[2]),
                        Integer.parseInt(words[3])));
            }
        });
        port.completeExceptionally(new IOException("the server ended before it was listening"));
    }

    /** Waits until the server listens. */
    public URI address() {
        return URI.create(
                "http://127.0.0.1:" + port.orTimeout(1, TimeUnit.MINUTES).join());
    }

    /** The address, after a handful of requests have made the server load its classes. */
    public URI warmedUp(List<Plan.Endpoint> mix) throws IOException, InterruptedException {
        Plan few = new Plan(mix, List.of(new Plan.Phase("warm-up", Results.TICK, 20)), Duration.ofSeconds(10), 0, 1);
        Generator.run(few, address(), new Generator.Progress() {});
        return address();
    }

    /** Calls {@link Backend#change} in the server. */
    public void change() {
        try {
            process.getOutputStream().write('\n');
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<State> states() {
        return List.copyOf(states);
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join().destroyForcibly();
        delete(scratch);
    }

    public static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
