package dev.loadline.benchmarks.clients;

import dev.loadline.backpressure.RefreshingCache;
import dev.loadline.benchmarks.report.Table;
import java.io.PrintStream;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The situations in which callers make an overload, or suffer from one. */
public final class ClientBench {
    private static final Duration PATIENT = Duration.ofSeconds(30);

    private interface Trial {
        String run(Library library) throws Exception;
    }

    private record Row(String name, String target, Trial trial) {}

    private static final List<Row> ROWS = List.of(
            new Row("failing-chain", "requests at the last service <= 1.15x", ClientBench::failingChain),
            new Row("random-failures", "calls that succeed >= 99.99%", ClientBench::randomFailures),
            new Row("tiny-deadlines", "patient calls served, all", ClientBench::tinyDeadlines),
            new Row("fan-out", "slow pages < 3%, for <= 5% more requests", ClientBench::fanOut),
            new Row("shared-miss", "one load, and no other waiter fails", ClientBench::sharedMiss));

    private ClientBench() {}

    public static List<String> names() {
        return ROWS.stream().map(Row::name).toList();
    }

    public static Table table(List<String> names, PrintStream progress) throws Exception {
        List<List<String>> table = new ArrayList<>();
        table.add(Stream.concat(
                        Stream.of("Situation", "Target"),
                        Stream.of(Library.values()).map(Library::title))
                .toList());
        for (Row row : ROWS.stream().filter(row -> names.contains(row.name())).toList()) {
            List<String> cells = new ArrayList<>(List.of(row.name(), row.target()));
            for (Library library : Library.values()) {
                cells.add(row.trial().run(library));
                progress.println(row.name() + ", " + library.title() + ": " + cells.get(cells.size() - 1));
            }
            table.add(cells);
        }
        return new Table(table);
    }

    /** Starts calls at an even rate, however they are doing, and waits for all. */
    private static <T> List<T> paced(int count, int perSecond, IntFunction<CompletableFuture<T>> call)
            throws InterruptedException {
        List<CompletableFuture<T>> calls = new ArrayList<>();
        long startNanos = System.nanoTime();
        for (int i = 0; i < count; i++) {
            TimeUnit.NANOSECONDS.sleep(startNanos + 1_000_000_000L * i / perSecond - System.nanoTime());
            calls.add(call.apply(i));
        }
        return calls.stream().map(CompletableFuture::join).toList();
    }

    private static String failingChain(Library library) throws Exception {
        AtomicInteger reached = new AtomicInteger();
        AtomicInteger status = new AtomicInteger(200);
        try (Chain chain = new Chain(library, PATIENT, () -> {}, () -> {
            reached.incrementAndGet();
            return status.get();
        })) {
            paced(100, 25, i -> chain.callAsync());
            status.set(500);
            reached.set(0);
            int calls = paced(750, 25, i -> chain.callAsync()).size();
            return String.format(Locale.ROOT, "%.2fx", (double) reached.get() / calls);
        }
    }

    private static String randomFailures(Library library) throws Exception {
        Random random = new Random(1);
        try (Backends backend = new Backends(1, () -> random.nextInt(100) < 2 ? 500 : 200, () -> 0)) {
            Library.Client client = library.client(true, false);
            List<Integer> statuses = paced(
                    40_000, 2000, i -> client.get(backend.uris.get(0), PATIENT).exceptionally(failure -> 0));
            return (statuses.size() - Collections.frequency(statuses, 200)) + " of " + statuses.size() + " failed";
        }
    }

    /** The service takes 50 ms. Nine callers in ten wait only 1 to 40 ms. */
    private static String tinyDeadlines(Library library) throws Exception {
        Random random = new Random(1);
        try (Hop hop = new Hop(library, () -> {
            Thread.sleep(50);
            return 200;
        })) {
            Library.Client client = library.client(true, false);
            paced(100, 50, i -> client.get(hop.uri(), PATIENT));
            List<Integer> statuses = paced(
                    2000,
                    200,
                    i -> client.get(hop.uri(), i % 10 == 0 ? PATIENT : Duration.ofMillis(1 + random.nextInt(40)))
                            .exceptionally(failure -> 0));
            return IntStream.range(0, 200)
                            .filter(i -> statuses.get(10 * i) == 200)
                            .count() + " of 200";
        }
    }

    /** A page asks 100 backends, each of which takes 1 s instead of 10 ms once in a hundred times. */
    private static String fanOut(Library library) throws Exception {
        Random random = new Random(1);
        try (Backends backends = new Backends(100, () -> 200, () -> random.nextInt(100) == 0 ? 1000 : 10)) {
            Library.Client client = library.client(false, true);
            IntFunction<CompletableFuture<Boolean>> page = i -> {
                long startNanos = System.nanoTime();
                return CompletableFuture.allOf(backends.uris.stream()
                                .map(uri -> client.get(uri, PATIENT))
                                .toArray(CompletableFuture<?>[]::new))
                        .handle((unused, failure) -> failure != null || System.nanoTime() - startNanos > 900_000_000);
            };
            // Long enough for the slow calls of a cold JVM to leave the hedging quantile's memory.
            paced(library == Library.LOADLINE ? 600 : 100, 10, page);
            backends.requests.set(0);
            List<Boolean> slow = paced(400, 10, page);
            return Table.percent((double) Collections.frequency(slow, true) / slow.size()) + " slow, "
                    + Table.percent((double) backends.requests.get() / (100 * slow.size()) - 1) + " more";
        }
    }

    /** The peers have no part for this. */
    private static String sharedMiss(Library library) throws Exception {
        if (library != Library.LOADLINE) {
            return "";
        }
        ExecutorService threads = Executors.newFixedThreadPool(100);
        try (Backends backend = new Backends(1, () -> 200, () -> 1000)) {
            Library.Client client = library.client(true, false);
            RefreshingCache<URI, Integer> cache =
                    new RefreshingCache<>(10, Duration.ofMinutes(1), uri -> client.get(uri, PATIENT));
            Callable<CompletableFuture<Integer>> miss = () -> cache.get(backend.uris.get(0));
            CompletableFuture<Integer> first = miss.call();
            List<Future<CompletableFuture<Integer>>> others = threads.invokeAll(Collections.nCopies(999, miss));
            first.cancel(true);
            int failed = 0;
            for (Future<CompletableFuture<Integer>> other : others) {
                failed += other.get()
                        .handle((status, failure) -> failure == null ? 0 : 1)
                        .get();
            }
            return backend.requests + " load, " + failed + " of 999 failed";
        } finally {
            threads.shutdown();
        }
    }
}
