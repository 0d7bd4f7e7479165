package dev.loadline.examples.cache;

import dev.loadline.core.Deadline;
import dev.loadline.core.RequestContext;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** Sends requests at a steady rate, whatever becomes of them. One key takes half. */
final class Visitors implements AutoCloseable {
    final AtomicInteger sent = new AtomicInteger();
    final AtomicInteger failed = new AtomicInteger();
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Random random = new Random(1);

    Visitors(HttpClient client, Function<String, HttpRequest> requests, int perSecond, Duration patience) {
        var unused = clock.scheduleAtFixedRate(
                () -> {
                    String key = random.nextBoolean() ? "hot" : "key" + random.nextInt(10_000);
                    sent.incrementAndGet();
                    threads.execute(RequestContext.NONE
                            .withDeadline(Deadline.after(patience))
                            .wrap(() -> {
                                try {
                                    if (!client.send(requests.apply(key), HttpResponse.BodyHandlers.ofString())
                                            .body()
                                            .equals("The page for " + key + "\n")) {
                                        failed.incrementAndGet();
                                    }
                                } catch (IOException | InterruptedException e) {
                                    failed.incrementAndGet();
                                }
                            }));
                },
                0,
                1_000_000_000 / perSecond,
                TimeUnit.NANOSECONDS);
    }

    double successRate() {
        return 1 - (double) failed.get() / sent.get();
    }

    /** Waits for the requests under way. */
    @Override
    public void close() {
        for (ExecutorService executor : List.of(clock, threads)) {
            executor.shutdown();
            org.awaitility.Awaitility.await().atMost(Duration.ofMinutes(1)).until(executor::isTerminated);
        }
    }
}
