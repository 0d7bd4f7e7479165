package dev.loadline.benchmarks.soak;

import dev.loadline.benchmarks.server.Backend;
import dev.loadline.benchmarks.server.Front;
import dev.loadline.benchmarks.server.ServerProcess;
import dev.loadline.benchmarks.server.Transport;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Rate;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateListener;
import dev.loadline.shedding.GateSnapshot;
import dev.loadline.shedding.QuotaKey;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** The child's side. Its arguments are the transport, and the file in which it writes its figures when asked. */
public final class SoakServer implements Backend, GateListener {
    static final int CAPACITY = 200;

    private static final int WORKERS = 4;
    private static final double WORK_NANOS = 1e9 * WORKERS / CAPACITY;

    private final Path report;
    private final Semaphore workers = new Semaphore(WORKERS, true);
    private final ExecutorService pool = Executors.newFixedThreadPool(WORKERS);
    private final AtomicLong keys = new AtomicLong();
    private final Map<String, LongAdder> counts = new ConcurrentHashMap<>();
    private final Gate gate = Gate.builder()
            .route("rude", route -> route.path("/rude/**"))
            .quotaKey(QuotaKey.header("X-Key"))
            .perKeyQuota(Rate.perSecond(100))
            .classifier((request, proposed) -> proposed.withTenant("key" + keys.incrementAndGet()))
            .listener(new GateListener() {
                @Override
                public void onCompleted(RequestContext request, Outcome outcome) {
                    throw new IllegalStateException("a faulty listener");
                }
            })
            .build();

    private SoakServer(Path report) {
        this.report = report;
    }

    public static void main(String[] args) {
        SoakServer server = new SoakServer(Path.of(args[1]));
        server.gate.addListener(server);
        Executors.newSingleThreadScheduledExecutor().scheduleAtFixedRate(server::reload, 3, 3, TimeUnit.SECONDS);
        ServerProcess.serve(Transport.valueOf(args[0]), server, new Front(server.gate, true, request -> Permit.FREE));
    }

    private void reload() {
        gate.prepare(Map.of(
                        "quota.per-key", (100 + keys.get() % 100) + "/s", "routes.other.path", "/other/" + keys.get()))
                .run();
        count("reloads");
    }

    @Override
    public void run(String path) throws InterruptedException {
        failIfAsked(path);
        workers.acquire();
        Backend.sleep(WORK_NANOS);
        workers.release();
    }

    @Override
    public void submit(String path, Runnable done) {
        failIfAsked(path);
        pool.execute(() -> {
            Backend.sleep(WORK_NANOS);
            done.run();
        });
    }

    private static void failIfAsked(String path) {
        if (path.endsWith("/throw")) {
            throw new IllegalStateException("a faulty handler");
        }
    }

    @Override
    public void onAdmitted(RequestContext request, long waitedNanos) {
        count("admitted");
    }

    @Override
    public void onCompleted(RequestContext request, Outcome outcome) {
        count(request.route() + ".completed");
    }

    @Override
    public void onRejected(RequestContext request, Rejection rejection) {
        count(request.route() + ".rejected");
    }

    private void count(String name) {
        counts.computeIfAbsent(name, unused -> new LongAdder()).increment();
    }

    @Override
    public void change() {
        System.gc();
        GateSnapshot now = gate.snapshot();
        Map<String, Number> figures = new TreeMap<>(counts);
        figures.put("keys", keys.get());
        figures.put("held", now.inFlight() + now.waiting() + now.openStreams());
        figures.put("completed", now.completed().total());
        figures.put("rejected", now.rejected().total());
        figures.put(
                "heap", ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
        figures.put(
                "buffers",
                UnpooledByteBufAllocator.DEFAULT.metric().usedDirectMemory()
                        + UnpooledByteBufAllocator.DEFAULT.metric().usedHeapMemory());
        figures.put(
                "threads",
                Thread.getAllStackTraces().keySet().stream()
                        .filter(thread -> thread.getName().startsWith("loadline"))
                        .count());
        try {
            Files.write(
                    report, figures.entrySet().stream().map(Object::toString).toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
