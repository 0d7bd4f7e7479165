package dev.loadline.shedding;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class LifecycleTest extends GateFixture {
    private final List<String> events = new ArrayList<>();

    @Test
    void onePermitReturnsHoweverTheCallEnds() {
        gate = builder("limit.fixed=2")
                .listener(new GateListener() {
                    @Override
                    public void onAdmitted(RequestContext request, long waitedNanos) {
                        throw new IllegalStateException("on purpose");
                    }

                    @Override
                    public void onCompleted(RequestContext request, Outcome outcome) {
                        throw new AssertionError("on purpose");
                    }
                })
                .build();
        hold();
        GatePermit twice = hold();
        twice.release(Outcome.IGNORED);
        twice.release(Outcome.SUCCESS);
        assertThatThrownBy(() -> gate.call(Priority.NORMAL, () -> {
                    throw new StackOverflowError();
                }))
                .isInstanceOf(StackOverflowError.class);
        assertThat(gate.snapshot().inFlight()).isEqualTo(1);
        assertThat(gate.snapshot().completed().byPriority())
                .isEqualTo(Map.of(Priority.NORMAL, Map.of(Outcome.IGNORED, 1L, Outcome.FAILED, 1L)));
    }

    @Test
    void aReceiverThatThrowsLosesNoPermit() {
        start("limit.fixed=1");
        GatePermit holder = hold();
        gate.admit(RequestContext.of(Priority.NORMAL)).onDecision(decision -> {
            throw new RejectedExecutionException("on purpose");
        });
        var next = send(Priority.NORMAL);
        holder.release(Outcome.SUCCESS);
        assertThat(next.getNow(null)).isInstanceOf(Permit.class);
    }

    @Test
    void aLaterRefusalGivesBackWhatGuardsAndQuotasTook() {
        gate = builder("limit.fixed=1", "queue.size=0", "quota.total=2/1h")
                .guard(request -> (Permit) outcome -> events.add(outcome.name()))
                .build();
        GatePermit holder = hold();
        assertThat(reason(send(Priority.NORMAL))).isEqualTo(Reason.QUEUE_FULL);
        holder.release(Outcome.SUCCESS);
        hold();
        assertThat(events).containsExactly("IGNORED", "SUCCESS");
    }

    @Test
    void aGuardThatThrowsRefusesAndAClassifierThatThrowsIsSkipped() {
        gate = builder()
                .classifier((request, proposed) ->
                        request.path().equals("/low") ? proposed.withPriority(Priority.LOW) : null)
                .guard(request -> request.priority() == Priority.LOW ? null : Permit.FREE)
                .build();
        assertThat(((Rejection) gate.admit(get("/low"))).reason()).isEqualTo(Reason.GUARD_REFUSED);
        assertThat(classify(get("/other")).priority()).isEqualTo(Priority.NORMAL);
    }

    @Test
    void abandonedWorkKeepsItsPermitForABoundedGrace() {
        start();
        hold().abandon(() -> events.add("grace over"));
        time.advance(ofSeconds(4));
        assertThat(gate.snapshot().inFlight()).isEqualTo(1);
        time.advance(ofSeconds(1));
        assertThat(gate.snapshot().inFlight()).isZero();
        assertThat(events).containsExactly("grace over");
    }

    @Test
    void plainCodeSeesItsContextAndLearnsWhyItWasRefused() throws Exception {
        start("quota.total=1/10s", "deadline.default=2s");
        assertThat(gate.call(
                        Priority.LOW, () -> RequestContext.current().deadline().remaining()))
                .isEqualTo(ofSeconds(2));
        assertThatThrownBy(() -> gate.call(Priority.LOW, () -> events.add("ran")))
                .isInstanceOfSatisfying(
                        RejectedException.class,
                        refusal -> assertThat(refusal.retryAfter()).isEqualTo(ofSeconds(10)));
        assertThat(events).isEmpty();
    }

    @Test
    void observeModeCountsWhatTheQueueWouldHaveDone() {
        start("mode=observe", "limit.fixed=1", "queue.size=1");
        List<GatePermit> permits = List.of(hold(), hold(), hold());
        time.advance(ofMillis(10));
        permits.forEach(permit -> permit.release(Outcome.SUCCESS));
        assertThat(gate.snapshot().inFlight())
                .as("the one that would have waited")
                .isEqualTo(1);
        time.advance(ofMillis(10));
        assertThat(gate.snapshot().completed().total()).isEqualTo(2);
        assertThat(gate.snapshot().rejected().totalOf(Reason.QUEUE_FULL)).isEqualTo(1);
    }

    @Test
    void aNestedCallSharesASlotButNotAStreamsPermit() throws Exception {
        start("limit.fixed=1", "queue.size=0");
        Gate other = builder().build();
        assertThat(gate.call(
                        Priority.LOW,
                        () -> other.call(
                                Priority.LOW,
                                () -> gate.call(
                                        Priority.LOW, () -> gate.snapshot().inFlight()))))
                .isEqualTo(1);
        GatePermit stream = hold();
        stream.becomeStream();
        hold();
        try (RequestContext.Scope scope = gate.enter(stream)) {
            assertThatThrownBy(() -> gate.call(Priority.LOW, () -> "ran")).isInstanceOf(RejectedException.class);
        }
    }

    @Test
    void aGuardHearsOfATimeoutOnlyIfTheDeadlineWasOurOwn() {
        gate = builder("deadline.default=1s", "trust.callers=192.0.2.1", "clients.stock.attempts=2")
                .guard(request -> (Permit) outcome -> events.add(outcome.name()))
                .build();
        ((Permit) gate.admit(get("/a", "Loadline-Timeout: 80ms"))).release(Outcome.TIMED_OUT);
        ((Permit) gate.admit(get("/a"))).release(Outcome.TIMED_OUT);
        assertThat(events).containsExactly("IGNORED", "TIMED_OUT");
    }

    @Test
    void aClosedGateLeavesNoTimerBehind() {
        start("deadline.default=1h");
        GatePermit permit = hold();
        permit.whenOverdue(() -> {
            throw new AssertionError("it was released in time");
        });
        permit.release(Outcome.SUCCESS);
        gate.close();
        assertThat(time.pendingTasks()).isZero();
    }
}
