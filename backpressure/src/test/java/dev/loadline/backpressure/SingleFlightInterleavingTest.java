package dev.loadline.backpressure;

import static dev.loadline.testkit.Interleavings.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.loadline.testkit.Interleavings.Race;
import dev.loadline.testkit.VirtualTime;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SingleFlightInterleavingTest {
    @Test
    void twoFirstRequestsStartOneLoad() throws Exception {
        explore(() -> {
            AtomicInteger started = new AtomicInteger();
            SingleFlight<String, Integer> flight = new SingleFlight<>(
                    key -> {
                        started.incrementAndGet();
                        return new CompletableFuture<>();
                    },
                    Duration.ofSeconds(1),
                    new VirtualTime(),
                    (key, value) -> {});
            Runnable request = () -> assertFalse(flight.get("key").isDone());
            return new Race(List.of(request, request), () -> assertEquals(1, started.get()));
        });
    }

    @Test
    void requestsThatMeetTheEndOfALoadShareItOrOneNewOne() throws Exception {
        explore(() -> {
            List<CompletableFuture<Integer>> loads = List.of(new CompletableFuture<>(), new CompletableFuture<>());
            AtomicInteger started = new AtomicInteger();
            VirtualTime time = new VirtualTime();
            SingleFlight<String, Integer> flight = new SingleFlight<>(
                    key -> loads.get(started.getAndIncrement()), Duration.ofSeconds(1), time, (key, value) -> {});
            Queue<CompletableFuture<Integer>> results = new ConcurrentLinkedQueue<>(List.of(flight.get("key")));
            return new Race(
                    List.of(
                            () -> loads.get(0).complete(1),
                            () -> results.add(flight.get("key")),
                            () -> results.add(flight.get("key"))),
                    () -> {
                        loads.get(1).complete(2);
                        assertEquals(
                                3,
                                results.stream()
                                        .filter(result -> result.getNow(0) > 0)
                                        .count());
                        assertEquals(0, time.pendingTasks());
                    });
        });
    }
}
