package dev.loadline.shedding;

import static dev.loadline.testkit.Interleavings.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.loadline.core.Admission;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Ticket;
import dev.loadline.testkit.Interleavings.Race;
import dev.loadline.testkit.VirtualTime;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

/** The gate and its queue, with one slot. */
class InterleavingTest {
    /** Lincheck cannot follow {@link java.util.Random}'s protected methods. */
    private static final class Fixed implements RandomGenerator {
        @Override
        public long nextLong() {
            return 0;
        }

        @Override
        public double nextDouble() {
            return 0;
        }
    }

    private static final class Scene {
        final VirtualTime time = new VirtualTime();
        final Gate gate = Gate.builder()
                .time(time, new Fixed())
                .fixedLimit(1)
                .queueSize(1)
                .queueMaxWait(Duration.ofMillis(1))
                .build();
        final AtomicInteger ends = new AtomicInteger();
        final AtomicInteger grants = new AtomicInteger();
        final Permit holder = (Permit) gate.admit(RequestContext.NONE);

        Admission arrive(Priority priority) {
            Admission admission = gate.admit(RequestContext.of(priority));
            admission.onDecision(decision -> {
                ends.incrementAndGet();
                grants.addAndGet(decision instanceof Permit ? 1 : 0);
            });
            return admission;
        }

        void release() {
            holder.release(Outcome.SUCCESS);
        }

        void assertEnded(int requests) {
            GateSnapshot now = gate.snapshot();
            assertEquals(grants.get(), now.inFlight());
            assertEquals(requests, ends.get() + now.waiting());
            assertTrue(now.waiting() <= now.inFlight() && now.inFlight() <= 1);
        }
    }

    @Test
    void arrivalsThatMeetAReleaseLeaveNoSlotFree() throws Exception {
        explore(() -> {
            Scene scene = new Scene();
            return new Race(
                    List.of(scene::release, () -> scene.arrive(Priority.LOW), () -> scene.arrive(Priority.CRITICAL)),
                    () -> {
                        scene.assertEnded(2);
                        assertEquals(1, scene.grants.get());
                    });
        });
    }

    @Test
    void aTicketEndsOnceWhenAGrantACancellationAndItsTimeoutMeet() throws Exception {
        explore(() -> {
            Scene scene = new Scene();
            Ticket ticket = (Ticket) scene.arrive(Priority.NORMAL);
            return new Race(
                    List.of(
                            scene::release,
                            () -> scene.ends.addAndGet(ticket.cancel() ? 1 : 0),
                            () -> scene.time.advance(Duration.ofMillis(1))),
                    () -> {
                        scene.assertEnded(1);
                    });
        });
    }

    @Test
    void twoReleasesOfOnePermitAndClosingFreeOneSlot() throws Exception {
        explore(() -> {
            Scene scene = new Scene();
            scene.arrive(Priority.NORMAL);
            return new Race(List.of(scene::release, scene::release, scene.gate::close), () -> {
                scene.assertEnded(1);
            });
        });
    }
}
