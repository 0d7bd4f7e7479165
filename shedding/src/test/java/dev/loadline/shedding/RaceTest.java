package dev.loadline.shedding;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loadline.core.Admission;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Ticket;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RaceTest extends GateFixture {
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void endsEmpty() {
        threads.shutdownNow();
        assertThat(gate.snapshot().inFlight()).isZero();
        assertThat(gate.snapshot().waiting()).isZero();
    }

    @Test
    void aTimeoutOrCancellationThatMeetsTheReleaseGivesOneOutcome() throws Exception {
        start("limit.fixed=1", "queue.size=1", "queue.max-wait=1ms");
        AtomicInteger outcomes = new AtomicInteger();
        for (int i = 1; i <= 100_000; i++) {
            GatePermit holder = hold();
            Ticket ticket = (Ticket) gate.admit(RequestContext.of(Priority.NORMAL));
            ticket.onDecision(decision -> {
                outcomes.incrementAndGet();
                if (decision instanceof Permit permit) {
                    permit.release(Outcome.SUCCESS);
                }
            });
            AtomicBoolean ready = new AtomicBoolean();
            Future<?> release = threads.submit(() -> {
                ready.set(true);
                holder.release(Outcome.SUCCESS);
            });
            // Waiting a little for the other thread makes the two meet far more often.
            for (int spins = 0; spins < 500 && !ready.get(); spins++) {
                Thread.onSpinWait();
            }
            if (i % 2 == 0) {
                time.advance(ofMillis(1));
            } else if (ticket.cancel()) {
                outcomes.incrementAndGet();
            }
            release.get();
            assertThat(outcomes.get()).isEqualTo(i);
        }
    }

    @Test
    void anInterruptThatMeetsTheReleaseLosesNoPermit() throws Exception {
        start("limit.fixed=1");
        for (int i = 0; i < 100_000; i++) {
            GatePermit holder = hold();
            Admission ticket = gate.admit(RequestContext.of(Priority.NORMAL));
            Future<?> release = threads.submit(() -> holder.release(Outcome.SUCCESS));
            Thread.currentThread().interrupt();
            try {
                ((Permit) ticket.await()).release(Outcome.SUCCESS);
                assertThat(Thread.interrupted()).isTrue();
            } catch (InterruptedException e) {
                assertThat(Thread.interrupted()).isFalse();
            }
            release.get();
        }
    }

    @Test
    void sixtyFourThreadsNeverPassALimitOfTen() throws Exception {
        start("limit.fixed=10");
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        List<Callable<Void>> callers = IntStream.range(0, 64)
                .<Callable<Void>>mapToObj(caller -> () -> {
                    for (int i = 0; i < 500; i++) {
                        gate.call(
                                List.of(Priority.CRITICAL, Priority.NORMAL, Priority.LOW)
                                        .get(caller % 3),
                                () -> {
                                    most.accumulateAndGet(running.incrementAndGet(), Math::max);
                                    LockSupport.parkNanos(1);
                                    return running.decrementAndGet();
                                });
                    }
                    return null;
                })
                .toList();
        for (Future<Void> caller : threads.invokeAll(callers)) {
            caller.get();
        }
        assertThat(most.get()).isLessThanOrEqualTo(10);
        assertThat(gate.snapshot().completed().total()).isEqualTo(32_000);
    }

    /** Up to JDK 23, a virtual thread that waits in a monitor keeps its carrier. */
    @Test
    void aWaitingThreadHoldsNoMonitor() throws Exception {
        start("limit.fixed=1");
        GatePermit holder = hold();
        FutureTask<String> call = new FutureTask<>(() -> gate.call(Priority.NORMAL, () -> "done"));
        Thread waiter = new Thread(call);
        waiter.start();
        await().until(() -> gate.snapshot().waiting() == 1 && waiter.getState() == Thread.State.WAITING);
        @SuppressWarnings("deprecation")
        long[] id = {waiter.getId()};
        ThreadInfo waiting = ManagementFactory.getThreadMXBean().getThreadInfo(id, true, false)[0];
        holder.release(Outcome.SUCCESS);
        assertThat(call.get()).isEqualTo("done");
        assertThat(waiting.getLockedMonitors()).isEmpty();
        assertThat(waiting.getStackTrace()[0].getMethodName()).isEqualTo("park");
    }

    /** Virtual threads where the JDK has them. The build gives those two carriers. */
    @Test
    void aThousandWaitingThreadsHoldUpNoOther() throws Exception {
        start("limit.fixed=1");
        ExecutorService lightest = Runtime.version().feature() < 21
                ? threads
                : (ExecutorService) Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null);
        GatePermit holder = hold();
        List<Future<String>> waiters = Stream.generate(
                        () -> lightest.submit(() -> gate.call(Priority.NORMAL, () -> "done")))
                .limit(1000)
                .toList();
        while (gate.snapshot().waiting() < 1000) {
            assertThat(lightest.submit(() -> "unrelated").get()).isEqualTo("unrelated");
        }
        holder.release(Outcome.SUCCESS);
        for (Future<String> waiter : waiters) {
            assertThat(waiter.get()).isEqualTo("done");
        }
    }
}
