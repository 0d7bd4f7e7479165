package dev.loadline.backpressure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loadline.core.Deadline;
import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.testkit.VirtualTime;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored")
class SharedLoadsTest {
    private final VirtualTime time = new VirtualTime();
    private final List<CompletableFuture<String>> loads = new CopyOnWriteArrayList<>();
    private final List<RequestContext> contexts = new CopyOnWriteArrayList<>();
    private final SingleFlight<String, String> flight =
            new SingleFlight<>(this::load, Duration.ofSeconds(30), time, (key, value) -> {});
    private final RefreshingCache<String, String> cache =
            new RefreshingCache<>(10, Duration.ofSeconds(10), this::load, time, new Random(1)::nextDouble);

    private CompletableFuture<String> load(String key) {
        CompletableFuture<String> load = new CompletableFuture<>();
        loads.add(load);
        contexts.add(RequestContext.current());
        return load;
    }

    @Test
    void aThousandMissesShareOneLoadThatNoWaiterCanEnd() {
        CompletableFuture<String> hasty;
        try (RequestContext.Scope scope = RequestContext.of(Priority.LOW)
                .withDeadline(Deadline.after(Duration.ofMillis(5), time))
                .enter()) {
            hasty = flight.get("key");
        }
        flight.get("key").cancel(true);
        List<CompletableFuture<String>> others = IntStream.range(0, 1000)
                .parallel()
                .mapToObj(i -> flight.get("key"))
                .toList();
        time.advance(Duration.ofSeconds(1));
        assertThatThrownBy(hasty::join).hasCauseInstanceOf(DeadlineExceededException.class);
        assertThat(contexts)
                .singleElement()
                .matches(context -> context.priority() == Priority.LOW
                        && !context.deadline().isExpired());
        loads.get(0).complete("value");
        assertThat(others).allMatch(waiter -> waiter.join().equals("value"));
        assertThat(time.pendingTasks()).isZero();
    }

    @Test
    void aHungOrFailedLoadDoesNotHoldItsKey() {
        CompletableFuture<String> hung = flight.get("key");
        time.advance(Duration.ofSeconds(30));
        assertThatThrownBy(hung::join).hasCauseInstanceOf(DeadlineExceededException.class);
        assertThat(loads.get(0)).isCancelled();
        CompletableFuture<String> failed = flight.get("key");
        loads.get(1).completeExceptionally(new IOException());
        assertThatThrownBy(failed::join).hasCauseInstanceOf(IOException.class);
        assertThat(flight.get("key")).isNotDone();
    }

    @Test
    void aPopularEntryIsRefreshedBeforeItExpires() {
        int misses = 0;
        for (int millis = 0, seen = 0; millis < 100_000; millis += 10) {
            misses += cache.get("key").isDone() ? 0 : 1;
            for (; seen < loads.size(); seen++) {
                CompletableFuture<String> load = loads.get(seen);
                time.schedule(100_000_000, () -> load.complete("value"));
            }
            time.advance(Duration.ofMillis(10));
        }
        assertThat(misses).as("only during the first load").isEqualTo(10);
        assertThat(loads).hasSizeBetween(10, 13);
    }

    @Test
    void aLoadFromBeforeAnInvalidationIsNotCachedAndNothingOutlivesItsTime() {
        cache.get("key");
        cache.invalidate("key");
        loads.get(0).complete("stale");
        CompletableFuture<String> fresh = cache.get("key");
        loads.get(1).complete("fresh");
        assertThat(fresh).isCompletedWithValue("fresh");
        assertThat(cache.get("key")).isCompletedWithValue("fresh");
        time.advance(Duration.ofSeconds(10));
        assertThat(cache.get("key")).isNotDone();
        time.advance(Duration.ofSeconds(30));
        assertThat(loads.get(2)).isCancelled();
    }
}
