package dev.loadline.consumer;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** The measurements that each broker's benchmark makes. No consumer in them has its concurrency configured. */
public final class Comparison {
    private static final int WARM_UP_SECONDS = 5;
    private static final int SECONDS = 10;

    private final Broker broker;
    private int topics;

    public Comparison(Broker broker) {
        this.broker = broker;
    }

    /** So many workers behind one queue. */
    private static final class Pool {
        final int workers;
        final Semaphore free;
        final LongAdder done = new LongAdder();
        final LongAdder nanos = new LongAdder();
        volatile int millis;

        Pool(int workers, int millis) {
            this.workers = workers;
            this.free = new Semaphore(workers, true);
            this.millis = millis;
        }

        int serve() {
            long startNanos = System.nanoTime();
            free.acquireUninterruptibly();
            long untilNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
            while (untilNanos - System.nanoTime() > 0) {
                LockSupport.parkNanos(untilNanos - System.nanoTime());
            }
            free.release();
            nanos.add(System.nanoTime() - startNanos);
            done.increment();
            return 204;
        }

        /** What exactly as many threads as workers get out of it, with no broker. */
        Measured ideal() throws InterruptedException {
            ExecutorService threads = Executors.newFixedThreadPool(workers);
            AtomicBoolean running = new AtomicBoolean(true);
            for (int i = 0; i < workers; i++) {
                threads.execute(() -> {
                    while (running.get()) {
                        serve();
                    }
                });
            }
            Measured ideal = measure(1, 3, List.of(this));
            running.set(false);
            threads.shutdown();
            threads.awaitTermination(1, TimeUnit.MINUTES);
            return ideal;
        }
    }

    private record Measured(double perSecond, double millis) {}

    private static Measured measure(int warmUpSeconds, int seconds, List<Pool> pools) throws InterruptedException {
        TimeUnit.SECONDS.sleep(warmUpSeconds);
        pools.forEach(pool -> {
            pool.done.reset();
            pool.nanos.reset();
        });
        long startNanos = System.nanoTime();
        TimeUnit.SECONDS.sleep(seconds);
        double done = (double) pools.stream().mapToLong(pool -> pool.done.sum()).sum();
        return new Measured(
                done * 1e9 / (double) (System.nanoTime() - startNanos),
                (double) pools.stream().mapToLong(pool -> pool.nanos.sum()).sum() / done / 1e6);
    }

    private String backlog(int count, int bytes) throws Exception {
        String topic = "bench" + topics++;
        String value = "x".repeat(bytes);
        broker.create(topic, 1);
        broker.publish(topic, count, number -> "key" + number % 10_000, number -> value);
        return topic;
    }

    public void capacity() throws Exception {
        System.out.printf("One partition, ordered over 10,000 keys; %d s after %d s.%n%n", SECONDS, WARM_UP_SECONDS);
        System.out.println(
                "| Downstream | Handler | Records/s | Of capacity | Latency / unloaded | Limit | Plain loop, records/s | Gain |");
        System.out.println("|---|---|---|---|---|---|---|---|");
        capacity(new Pool(32, 10), false);
        capacity(new Pool(4, 10), false);
        capacity(new Pool(200, 50), false);
        capacity(new Pool(32, 20), true);
    }

    private void capacity(Pool pool, boolean http) throws Exception {
        Measured ideal = pool.ideal();
        int count = (int) (ideal.perSecond() * (WARM_UP_SECONDS + SECONDS + 3));
        long plainPerSecond = plain(backlog(1000, 100), 2000 / pool.millis, pool::serve);
        ConsumerBuilder builder = LoadlineConsumer.from(broker.source(backlog(count, 100)));
        try (Endpoint endpoint = new Endpoint(body -> pool.serve());
                LoadlineConsumer consumer = builder.handler(
                                http ? HttpPush.to(endpoint.uri()) : message -> pool.serve())
                        .start()) {
            Measured got = measure(WARM_UP_SECONDS, SECONDS, List.of(pool));
            System.out.printf(
                    "| %d workers, %d ms | %s | %.0f | %.1f%% | %.2f | %d | %d | %.1fx |%n",
                    pool.workers,
                    pool.millis,
                    http ? "HTTP push" : "blocking",
                    got.perSecond(),
                    100 * got.perSecond() / ideal.perSecond(),
                    got.millis() / ideal.millis(),
                    consumer.audit().limit(),
                    plainPerSecond,
                    got.perSecond() / (double) plainPerSecond);
        }
    }

    /** Times from the first message to the last. */
    private static final class Stopwatch {
        final int count;
        final AtomicInteger seen = new AtomicInteger();
        final CompletableFuture<Long> perSecond = new CompletableFuture<>();
        volatile long startNanos;

        Stopwatch(int count) {
            this.count = count;
        }

        boolean tick() {
            int number = seen.incrementAndGet();
            if (number == 1) {
                startNanos = System.nanoTime();
            } else if (number == count) {
                perSecond.complete((count - 1) * 1_000_000_000L / (System.nanoTime() - startNanos));
            }
            return number < count;
        }
    }

    private long plain(String topic, int count, Runnable work) throws Exception {
        Stopwatch watch = new Stopwatch(count);
        broker.pollPlainly(topic, () -> {
            work.run();
            return watch.tick();
        });
        return watch.perSecond.get();
    }

    public void overhead() throws Exception {
        int count = 300_000;
        System.out.printf("%nA handler that does nothing, %d records, in records/s:%n", count);
        for (int round = 0; round < 2; round++) {
            Stopwatch watch = new Stopwatch(count);
            try (LoadlineConsumer consumer = LoadlineConsumer.from(broker.source(backlog(count, 100)))
                    .handler(message -> watch.tick())
                    .start()) {
                watch.perSecond.get();
            }
            System.out.printf(
                    "  Loadline %d, plain loop %d%n",
                    watch.perSecond.get(), plain(backlog(count, 100), count, () -> {}));
        }
    }

    public void heap() throws Exception {
        System.out.printf(
                "%nThe highest of 8 readings of the consumer's live heap, with records of 1 KiB and a slow downstream:%n");
        for (int count : new int[] {20_000, 200_000}) {
            Pool pool = new Pool(8, 10);
            String topic = backlog(count, 1024);
            try (Endpoint endpoint = new Endpoint(body -> pool.serve());
                    ConsumerProcess consumer = new ConsumerProcess(broker, topic, endpoint.uri(), 1000)) {
                long most = 0;
                for (int i = 1; i <= 8; i++) {
                    while (pool.done.sum() < 700L * i) {
                        Thread.sleep(20);
                    }
                    most = Math.max(most, consumer.liveHeapBytes());
                }
                System.out.printf("  backlog of %d: %.1f MiB%n", count, (double) most / (1 << 20));
            }
        }
    }

    /** Each of four consumers has a downstream of its own. */
    public void oneSlowConsumer() throws Exception {
        List<Pool> pools = Stream.generate(() -> new Pool(8, 10)).limit(4).toList();
        double each = pools.get(0).ideal().perSecond();
        int count = 85_000;
        String topic = backlog(count, 100);
        List<LoadlineConsumer> consumers = new ArrayList<>();
        for (Pool pool : pools) {
            consumers.add(LoadlineConsumer.from(broker.source(topic))
                    .unordered()
                    .handler(message -> pool.serve())
                    .start());
        }
        double before = measure(WARM_UP_SECONDS, 5, pools).perSecond();
        pools.get(0).millis *= 10;
        LongSupplier done = () -> consumers.stream()
                .mapToLong(consumer -> consumer.audit().done())
                .sum();
        long left = count - done.getAsLong();
        long startNanos = System.nanoTime();
        while (done.getAsLong() < count) {
            Thread.sleep(5);
        }
        double after = (double) left * 1e9 / (double) (System.nanoTime() - startNanos);
        consumers.forEach(LoadlineConsumer::close);
        System.out.printf(
                "%nFour consumers: %.1f%% of their capacity. From one turning 10x slower until the last of %d records: %.1f%% of what remains.%n",
                100 * before / (4 * each), left, 100 * after / (3.1 * each));
    }
}
