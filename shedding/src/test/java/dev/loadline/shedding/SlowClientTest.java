package dev.loadline.shedding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.Decision;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlowClientTest extends GateFixture {
    private static final Duration WORK = Duration.ofMillis(10);

    private final Deque<Permit> jobs = new ArrayDeque<>();
    private int served;
    private long longestWaitNanos;

    /** Four workers, and so many arrivals in each of their turns. */
    private void run(int turns, int arrivals) {
        for (int turn = 0; turn < turns; turn++) {
            for (int i = 0; i < arrivals; i++) {
                gate.admit(RequestContext.NONE).onDecision(decision -> {
                    if (decision instanceof Permit permit) {
                        jobs.add(permit);
                    }
                });
            }
            time.advance(WORK);
            for (int done = Math.min(4, jobs.size()); done > 0; done--, served++) {
                jobs.remove().release(Outcome.SUCCESS);
            }
        }
    }

    private GatePermit admitInOverload() {
        CompletableFuture<Decision> decision =
                send(RequestContext.of(Priority.CRITICAL).withRoute("upload"));
        while (!decision.isDone()) {
            run(1, 20);
        }
        return (GatePermit) decision.join();
    }

    private void overload() {
        start();
        run(500, 2);
        run(500, 20);
    }

    @Test
    void slowUploadsLeaveTheSlotsToOthersAndCountAgainOnceTheyHaveCome() {
        overload();
        Map<GatePermit, ClientWait> uploads = new HashMap<>();
        for (int i = 0; i < 50; i++) {
            GatePermit permit = admitInOverload();
            uploads.put(permit, permit.watchClient());
            uploads.get(permit).begin();
        }
        served = 0;
        run(300, 20);
        assertThat(served).isGreaterThan(1100);
        assertThat(gate.snapshot().openStreams()).isEqualTo(50);

        int before = gate.snapshot().inFlight();
        uploads.values().forEach(ClientWait::onUploaded);
        assertThat(gate.snapshot()).returns(before + 50, GateSnapshot::inFlight).returns(0, GateSnapshot::openStreams);
        uploads.keySet().forEach(permit -> permit.release(Outcome.SUCCESS));
        run(1000, 0);
        assertThat(gate.snapshot().inFlight()).isZero();
    }

    @Test
    void shortWaitsAddUpAndAReleaseFreesThePlace() {
        overload();
        GatePermit permit = admitInOverload();
        ClientWait wait = permit.watchClient();
        for (int i = 0; i < 25; i++) {
            assertThat(i > 2 || gate.snapshot().openStreams() == 0).isTrue();
            wait.begin();
            time.advance(Duration.ofMillis(1));
            wait.end();
        }
        assertThat(gate.snapshot().openStreams()).isOne();
        permit.release(Outcome.IGNORED);
        wait.onUploaded();
        run(1000, 0);
        assertThat(gate.snapshot()).returns(0, GateSnapshot::inFlight).returns(0, GateSnapshot::openStreams);
    }

    @Test
    void anUploadHasASlotWhileItsHandlerWorksAndNoneWhileItWaits() {
        overload();
        ClientWait wait = admitInOverload().watchClient();
        for (int part = 0; part < 3; part++) {
            wait.begin();
            run(2, 20);
            assertThat(gate.snapshot().openStreams()).isOne();
            wait.onRead();
            run(1, 20);
            assertThat(gate.snapshot().openStreams()).isZero();
        }
    }

    /** They begin while there is no limit, and never read again. */
    @ParameterizedTest
    @ValueSource(ints = {1, 5, 50})
    void uploadsThatFallSilentInACalmHarmNobody(int perTurn) {
        start();
        run(500, 2);
        gate.addListener(new GateListener() {
            @Override
            public void onAdmitted(RequestContext request, long waitedNanos) {
                longestWaitNanos = Math.max(longestWaitNanos, request.route().equals("upload") ? 0 : waitedNanos);
            }
        });
        served = 0;
        for (int turn = 0; turn < 100; turn++) {
            for (int i = 0; i < perTurn; i++) {
                gate.admit(RequestContext.NONE.withRoute("upload")).onDecision(decision -> {
                    if (decision instanceof GatePermit permit) {
                        permit.watchClient().begin();
                    }
                });
            }
            run(1, 2);
        }
        run(500, 2);
        assertThat(served).isEqualTo(1200);
        assertThat(Duration.ofNanos(longestWaitNanos)).isLessThanOrEqualTo(WORK.multipliedBy(10));
    }
}
