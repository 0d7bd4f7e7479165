package dev.loadline.benchmarks.soak;

import static java.util.Objects.requireNonNull;

import dev.loadline.benchmarks.load.Counts;
import dev.loadline.benchmarks.load.Fate;
import dev.loadline.benchmarks.load.Generator;
import dev.loadline.benchmarks.load.Plan;
import dev.loadline.benchmarks.load.Results;
import dev.loadline.benchmarks.report.Table;
import dev.loadline.benchmarks.server.ServerProcess;
import dev.loadline.benchmarks.server.Transport;
import dev.loadline.core.internal.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Each minute is 15 s at half of capacity and 45 s at eight times. Both servers run at once, with 256 MiB each. */
public final class Soak {
    private static final int MIB = 1 << 20;

    /** The table of keys is full after two minutes. */
    private static final int SETTLED_MINUTE = 2;

    /** Netty's HTTP encoder keeps its line endings in buffers. */
    private static final int CODEC_CONSTANT_BYTES = 7;

    private final Transport transport;
    private final int minutes;
    private final List<Double> heapMib = new ArrayList<>();
    private final Map<String, String> figures = new LinkedHashMap<>();
    private final List<String> faults = new ArrayList<>();

    private Soak(Transport transport, int minutes) {
        this.transport = transport;
        this.minutes = minutes;
    }

    /** Prints the figures, and returns whether nothing was left behind or lost. */
    public static boolean run(int minutes) throws InterruptedException, ExecutionException {
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Soak> soaks = Stream.of(Transport.values())
                .map(transport -> new Soak(transport, minutes))
                .toList();
        try {
            for (Future<Soak> soak : threads.invokeAll(
                    soaks.stream().<Callable<Soak>>map(soak -> soak::soak).toList())) {
                soak.get();
            }
        } finally {
            threads.shutdown();
        }
        System.out.println(new Table(soaks.get(0).figures.keySet().stream()
                        .map(row -> Stream.concat(
                                        Stream.of(row),
                                        soaks.stream().map(soak -> requireNonNull(soak.figures.get(row))))
                                .toList())
                        .toList())
                .toMarkdown());
        soaks.forEach(
                soak -> soak.faults.forEach(fault -> System.err.println(soak.transport.title() + " failed: " + fault)));
        return soaks.stream().allMatch(soak -> soak.faults.isEmpty());
    }

    private Soak soak() throws IOException, InterruptedException {
        Path report = Files.createTempFile("loadline-soak", ".properties");
        // With no pool, every buffer that is not released shows.
        try (ServerProcess server = new ServerProcess(
                List.of("-Xmx256m", "-Dio.netty.allocator.type=unpooled"),
                SoakServer.class,
                transport.name(),
                report.toString())) {
            Results results;
            try (RudeClients rude = new RudeClients(server.address().getPort())) {
                results = Generator.run(plan(), server.address(), new Generator.Progress() {
                    @Override
                    public void onTick(Results sofar, int tick) {
                        // Late in each calm, where a collection disturbs least.
                        long millis = Results.TICK.multipliedBy(tick).toMillis() % 60_000;
                        if (millis == 10_000) {
                            server.change();
                        } else if (millis == 14_000) {
                            heapMib.add((double) read(report).applyAsLong("heap") / MIB);
                        }
                    }
                });
            }
            // Past the grace of abandoned work, and the life of idle helper threads.
            TimeUnit.SECONDS.sleep(12);
            server.change();
            TimeUnit.SECONDS.sleep(3);
            judge(results, read(report));
        } finally {
            Files.delete(report);
        }
        return this;
    }

    private Plan plan() {
        List<Plan.Phase> minute = List.of(
                new Plan.Phase("calm", Duration.ofSeconds(15), SoakServer.CAPACITY / 2.0),
                new Plan.Phase("peak", Duration.ofSeconds(45), 8.0 * SoakServer.CAPACITY));
        return new Plan(
                List.of(new Plan.Endpoint("work", "GET", "/work", 1)),
                Collections.nCopies(minutes, minute).stream()
                        .flatMap(List::stream)
                        .toList(),
                Duration.ofSeconds(30),
                0,
                1);
    }

    private static ToLongFunction<String> read(Path report) {
        Map<String, String> figures = Settings.read(report);
        return name -> Long.parseLong(figures.getOrDefault(name, "0"));
    }

    private void judge(Results results, ToLongFunction<String> server) {
        Counts all = results.all();
        Counts calm = Counts.sum(IntStream.range(0, minutes)
                .mapToObj(minute -> results.sentIn(2 * minute))
                .toList());
        Counts peak = Counts.sum(IntStream.range(0, minutes)
                .mapToObj(minute -> results.sentIn(2 * minute + 1))
                .toList());
        DoubleSummaryStatistics goodput = IntStream.range(0, minutes)
                .mapToDouble(minute -> 100 * results.goodput(2 * minute + 1) / SoakServer.CAPACITY)
                .summaryStatistics();
        List<Double> settled = heapMib.subList(Math.min(SETTLED_MINUTE, minutes - 1), minutes);
        long completed = server.applyAsLong("default.completed") + server.applyAsLong("rude.completed");

        show("Soak, " + minutes + " minutes", true, "%s", transport.title());
        show("Distinct keys, and reloads", true, "%d, %d", server.applyAsLong("keys"), server.applyAsLong("reloads"));
        same("Served, by client and server", all.count(Fate.SERVED), server.applyAsLong("default.completed"));
        same("Refused, by client and server", all.refused(), server.applyAsLong("default.rejected"));
        same("Admitted, and ended", server.applyAsLong("admitted"), server.applyAsLong("completed"));
        same("Ended, by listener and gate", completed, server.applyAsLong("completed"));
        none("Failed", all.count(Fate.FAILED));
        none("Timed out", all.count(Fate.TIMED_OUT));
        show("Unsent, because the generator fell behind", true, "%d", all.count(Fate.UNSENT));
        none("Running, waiting or streaming afterwards", server.applyAsLong("held"));
        none("Bytes in unreleased buffers", Math.max(0, server.applyAsLong("buffers") - CODEC_CONSTANT_BYTES));
        show("Loadline's threads afterwards", server.applyAsLong("threads") <= 1, "%d", server.applyAsLong("threads"));
        show(
                "Live heap, from the third minute",
                Collections.max(settled) < 1.1 * settled.get(0),
                "%.1f to %.1f MiB",
                Collections.min(settled),
                Collections.max(settled));
        show("Refused in the calm", true, "%d of %d", calm.refused(), calm.total());
        show(
                "Goodput at the peak, mean and worst minute",
                true,
                "%.0f%%, %.0f%%",
                goodput.getAverage(),
                goodput.getMin());
        show(
                "Served at the peak, p50 and p99",
                true,
                "%.0f ms, %.0f ms",
                peak.millis(Fate.SERVED, 50),
                peak.millis(Fate.SERVED, 99));
    }

    private void same(String row, long one, long other) {
        show(row, one == other, "%d, %d", one, other);
    }

    private void none(String row, long count) {
        show(row, count == 0, "%d", count);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation's library is not a dependency.
    private void show(String row, boolean sound, String format, Object... values) {
        figures.put(row, String.format(Locale.ROOT, format, values));
        if (!sound) {
            faults.add(row);
        }
    }
}
