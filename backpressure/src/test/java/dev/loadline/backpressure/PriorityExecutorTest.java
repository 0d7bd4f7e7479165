package dev.loadline.backpressure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loadline.core.Deadline;
import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Priority;
import dev.loadline.core.RejectedException;
import dev.loadline.core.RequestContext;
import dev.loadline.testkit.VirtualTime;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PriorityExecutorTest {
    private final VirtualTime time = new VirtualTime();
    private final ExecutorService executor = new PriorityExecutor(1, 3, Executors.defaultThreadFactory(), time);
    private final CountDownLatch go = new CountDownLatch(1);
    private final Future<Boolean> blocker = executor.submit(() -> go.await(1, TimeUnit.MINUTES));
    private final List<String> ran = new CopyOnWriteArrayList<>();

    private Future<?> submit(Priority priority, String name) {
        return submit(RequestContext.of(priority), name);
    }

    private Future<?> submit(RequestContext context, String name) {
        try (RequestContext.Scope scope = context.enter()) {
            return executor.submit(() ->
                    ran.add(name + " " + RequestContext.current().priority().label()));
        }
    }

    private void finish() throws Exception {
        executor.shutdown();
        go.countDown();
        assertThat(executor.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
        assertThat(blocker.get()).isTrue();
    }

    @Test
    void runsByPriorityAndEvictsTheLeastImportant() throws Exception {
        List<Future<?>> all = List.of(
                submit(Priority.LOW, "a"),
                submit(Priority.LOW, "b"),
                submit(Priority.NORMAL, "c"),
                submit(Priority.CRITICAL, "d"));
        assertThatThrownBy(all.get(1)::get).hasCauseInstanceOf(RejectedException.class);
        assertThatThrownBy(() -> submit(Priority.LOW, "e"))
                .isInstanceOf(RejectedExecutionException.class)
                .hasCauseInstanceOf(RejectedException.class);
        finish();
        assertThat(ran).containsExactly("d critical", "c normal", "a low");
    }

    @Test
    void anExpiredOrCancelledTaskFreesItsPlaceWithoutRunning() throws Exception {
        Future<?> late = submit(
                RequestContext.of(Priority.NORMAL).withDeadline(Deadline.after(Duration.ofMillis(50), time)), "late");
        submit(Priority.NORMAL, "cancelled").cancel(false);
        time.advance(Duration.ofMillis(50));
        assertThatThrownBy(late::get).hasCauseInstanceOf(DeadlineExceededException.class);
        IntStream.range(0, 3).forEach(i -> assertThat(submit(Priority.LOW, "b")).isNotDone());
        finish();
        assertThat(ran).containsExactly("b low", "b low", "b low");
    }

    @Test
    void aTaskWithNoFutureIsNeverDroppedAndItsFailureCostsNoThread() throws Exception {
        try (RequestContext.Scope scope = RequestContext.of(Priority.LOW)
                .withDeadline(Deadline.after(Duration.ZERO, time))
                .enter()) {
            IntStream.range(0, 3)
                    .forEach(i -> executor.execute(() -> {
                        ran.add("bare");
                        throw new IllegalStateException("on purpose");
                    }));
        }
        assertThatThrownBy(() -> submit(Priority.CRITICAL, "a")).isInstanceOf(RejectedExecutionException.class);
        finish();
        assertThat(ran).hasSize(3);
    }

    @Test
    void shutdownNowCancelsWhatWaits() throws Exception {
        Future<?> waiting = submit(Priority.NORMAL, "a");
        assertThat(executor.shutdownNow()).hasSize(1);
        assertThat(waiting).isCancelled();
        assertThat(executor.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    }
}
