package dev.loadline.shedding;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.backpressure.ThreadUse;
import dev.loadline.core.Deadline;
import dev.loadline.core.Headers;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Ticket;
import dev.loadline.limiter.Limit;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QueueTest extends GateFixture {
    @Test
    void ofTenThousandAtOnceOnlyTheBoundWait() {
        start("limit.fixed=1", "queue.size=50");
        hold();
        long refused = Stream.generate(() -> send(Priority.NORMAL))
                .limit(10_000)
                .filter(call -> reason(call) == Reason.QUEUE_FULL)
                .count();
        assertThat(refused).isEqualTo(9950);
        assertThat(gate.snapshot().waiting()).isEqualTo(50);
        assertThat(time.pendingTasks()).as("the waiters' timers, and the log's").isEqualTo(51);
    }

    @Test
    void newestGoFirstOnceSomethingIsRefused() {
        start("limit.fixed=1", "queue.size=2");
        GatePermit holder = hold();
        var older = send(Priority.NORMAL);
        var newer = send(Priority.NORMAL);
        assertThat(reason(send(Priority.NORMAL))).isEqualTo(Reason.QUEUE_FULL);
        holder.release(Outcome.SUCCESS);
        assertThat(newer).isDone();
        assertThat(older).isNotDone();
    }

    @Test
    void aCancelledTicketFreesItsPlaceAndItsQuota() {
        start("limit.fixed=1", "queue.size=1", "quota.total=2/1h");
        hold();
        Ticket ticket = (Ticket) gate.admit(RequestContext.of(Priority.NORMAL));
        assertThat(ticket.cancel()).isTrue();
        assertThat(ticket.cancel()).isFalse();
        assertThat(send(Priority.NORMAL)).isNotDone();
    }

    @Test
    void nobodyWaitsPastThePointWhereTheirDeadlineCouldBeMet() {
        start("limit.fixed=1");
        for (int i = 0; i < 10; i++) {
            GatePermit permit = hold();
            time.advance(ofMillis(30));
            permit.release(Outcome.SUCCESS);
        }
        hold();
        var waiter = send(RequestContext.of(Priority.NORMAL).withDeadline(Deadline.after(ofMillis(100), time)));
        time.advance(ofMillis(69));
        assertThat(waiter).isNotDone();
        time.advance(ofMillis(1));
        assertThat(reason(waiter)).isEqualTo(Reason.DEADLINE_EXPIRED);
    }

    @Test
    void aLongQueueOfInstantWorkDrainsWithoutRecursion() {
        start("limit.fixed=1");
        GatePermit holder = hold();
        for (int i = 0; i < 9000; i++) {
            gate.admit(RequestContext.of(Priority.NORMAL))
                    .onDecision(decision -> ((Permit) decision).release(Outcome.SUCCESS));
        }
        holder.release(Outcome.SUCCESS);
        assertThat(gate.snapshot().completed().total()).isEqualTo(9001);
    }

    @Test
    void closingRefusesWaitersAndLetsWorkEnd() {
        start("limit.fixed=1");
        GatePermit holder = hold();
        var waiter = send(Priority.CRITICAL);
        gate.close();
        holder.release(Outcome.SUCCESS);
        assertThat(reason(waiter)).isEqualTo(Reason.SHUTTING_DOWN);
        assertThat(reason(send(Priority.CRITICAL))).isEqualTo(Reason.SHUTTING_DOWN);
        assertThat(gate.snapshot().inFlight()).isZero();
    }

    @Test
    void whileAnExperimentIsUndecidedOnlyASurgeCostsLessImportantWorkTheLastThreads() {
        gate = builder()
                .limitAlgorithm(() -> new Limit() {
                    @Override
                    public int current() {
                        return 1;
                    }

                    @Override
                    public boolean needsEveryCall() {
                        return true;
                    }
                })
                .build();
        for (int i = 0; i < 300; i++) {
            hold().release(Outcome.SUCCESS);
            time.advance(Duration.ofMillis(100));
        }
        hold();
        assertThat(gate.admit(new OnTheLastThread("low"))).isInstanceOf(Ticket.class);

        IntStream.range(0, 50).forEach(i -> gate.admit(RequestContext.NONE));
        assertThat(gate.admit(new OnTheLastThread("normal"))).isInstanceOf(Ticket.class);
        assertThat(gate.admit(new OnTheLastThread("background"))).isInstanceOf(Rejection.class);
    }

    private record OnTheLastThread(String priority) implements InboundRequest {
        @Override
        public String method() {
            return "GET";
        }

        @Override
        public String path() {
            return "/";
        }

        @Override
        public String header(String name) {
            return name.equals(Headers.PRIORITY) ? priority : null;
        }

        @Override
        public String peerAddress() {
            return null;
        }

        @Override
        public ThreadUse threads() {
            return new ThreadUse(200, 200, false);
        }
    }
}
