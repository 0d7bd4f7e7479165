package dev.loadline.shedding;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.Admission;
import dev.loadline.core.Deadline;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.Rate;
import dev.loadline.core.Reason;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Ticket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

/** Any order of arrivals, releases, cancellations, reloads and time. */
class GatePropertiesTest extends GateFixture {

    enum Step {
        ARRIVE,
        ARRIVE_WITH_DEADLINE,
        ARRIVE_IN_A_BURST,
        RELEASE,
        CANCEL,
        BECOME_STREAM,
        WAIT,
        RELOAD
    }

    private final List<GatePermit> permits = new ArrayList<>();
    private final List<Runnable> cancellations = new ArrayList<>();
    private final List<AtomicInteger> endings = new ArrayList<>();
    private int guarded;
    private int cancelled;

    @Property(seed = "1", tries = 500)
    void permitsAreConservedBoundsHoldAndEveryTicketEndsOnce(
            @ForAll @Size(max = 300) List<Step> steps,
            @ForAll @IntRange(max = 4) int limit,
            @ForAll @IntRange(max = 6) int queue,
            @ForAll long seed) {
        new GatePropertiesTest().check(steps, limit, queue, new Random(seed));
    }

    /** A limit of zero stands for the adaptive one, between 1 and 5. */
    private void check(List<Step> steps, int limit, int queue, Random random) {
        gate = builder(
                        limit == 0 ? "limit.max=5" : "limit.fixed=" + limit,
                        "queue.size=" + queue,
                        "streams.max-open=2",
                        "quota.total=200/s")
                .guard(request -> {
                    guarded++;
                    return (Permit) outcome -> guarded--;
                })
                .build();
        for (Step step : steps) {
            take(step, random);
            GateSnapshot now = gate.snapshot();
            assertThat(now.inFlight()).isBetween(0, limit == 0 ? 5 : limit);
            assertThat(now.waiting()).isBetween(0, queue);
            assertThat(now.openStreams()).isBetween(0, 2);
            assertThat(now.waiting() > 0 && now.inFlight() < limit)
                    .as("a slot is free while somebody waits")
                    .isFalse();
            assertThat(guarded).isEqualTo(now.inFlight() + now.waiting() + now.openStreams());
            assertThat(guarded
                            + now.completed().total()
                            + cancelled
                            + now.rejected().total()
                            - now.rejected().totalOf(Reason.TOO_MANY_STREAMS))
                    .isEqualTo(endings.size());
        }
        gate.close();
        permits.forEach(permit -> permit.release(Outcome.SUCCESS));
        time.advance(Duration.ofMinutes(10));
        assertThat(guarded).isZero();
        assertThat(endings).allMatch(count -> count.get() == 1);
        assertThat(time.pendingTasks()).isZero();
    }

    private void take(Step step, Random random) {
        RequestContext request = RequestContext.of(pick(List.of(Priority.values()), random));
        switch (step) {
            case ARRIVE -> arrive(request);
            case ARRIVE_WITH_DEADLINE ->
                arrive(request.withDeadline(Deadline.after(Duration.ofMillis(random.nextInt(100)), time)));
            case ARRIVE_IN_A_BURST -> IntStream.range(0, 4).forEach(i -> arrive(request));
            case RELEASE ->
                recent(permits, random).ifPresent(permit -> permit.release(pick(List.of(Outcome.values()), random)));
            case CANCEL -> recent(cancellations, random).ifPresent(Runnable::run);
            case BECOME_STREAM -> recent(permits, random).ifPresent(GatePermit::becomeStream);
            case WAIT -> time.advance(Duration.ofMillis(1L << random.nextInt(12)));
            case RELOAD -> gate.update(settings -> settings.totalQuota(Rate.perSecond(1 + random.nextInt(200))));
        }
    }

    private static <T> T pick(List<T> items, Random random) {
        return items.get(random.nextInt(items.size()));
    }

    /** It may have been used before, which must do nothing. */
    private static <T> Optional<T> recent(List<T> items, Random random) {
        return items.isEmpty()
                ? Optional.empty()
                : Optional.of(pick(items.subList(Math.max(0, items.size() - 8), items.size()), random));
    }

    private void arrive(RequestContext request) {
        AtomicInteger ends = new AtomicInteger();
        endings.add(ends);
        Admission admission = gate.admit(request);
        admission.onDecision(decision -> {
            ends.incrementAndGet();
            if (decision instanceof GatePermit permit) {
                permits.add(permit);
            }
        });
        if (admission instanceof Ticket ticket) {
            cancellations.add(() -> {
                if (ticket.cancel()) {
                    cancelled++;
                    ends.incrementAndGet();
                }
            });
        }
    }
}
