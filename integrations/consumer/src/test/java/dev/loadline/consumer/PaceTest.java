package dev.loadline.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.Rate;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.limiter.Quota;
import dev.loadline.limiter.QuotaTable;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How fast the consumer goes, with no concurrency configured. */
class PaceTest {
    /** So many workers behind one queue. */
    private static final class Pool {
        final Simulation simulation;
        final double millis;
        final boolean exponential;
        final Deque<Runnable> queue = new ArrayDeque<>();
        int workers;
        int busy;

        Pool(Simulation simulation, int workers, double millis, boolean exponential) {
            this.simulation = simulation;
            this.workers = workers;
            this.millis = millis;
            this.exponential = exponential;
            simulation.downstream = (message, end) -> {
                queue.add(() -> end.accept(null));
                serve();
            };
        }

        void serve() {
            while (busy < workers && !queue.isEmpty()) {
                busy++;
                Runnable end = queue.remove();
                double draw = simulation.random.nextDouble();
                simulation.time.schedule(
                        (long) (millis * Simulation.MILLI * (exponential ? -Math.log(draw) : 0.9 + 0.2 * draw)), () -> {
                            busy--;
                            serve();
                            end.run();
                        });
            }
        }

        /** Runs for so many calls' time after as many as a fifth of that to adjust. */
        void assertKeptBusyAndFast(int turns, double leastShare) {
            simulation.publish(turns * workers * 5 / 4, 0);
            simulation.run(turns * millis / 5000);
            int before = simulation.handled.size();
            simulation.latencyNanos = 0;
            simulation.run(turns * millis / 1000);
            int done = simulation.handled.size() - before;
            assertThat((double) done / turns / workers).as("share of capacity").isGreaterThan(leastShare);
            assertThat(simulation.latencyNanos / done / Simulation.MILLI / millis)
                    .as("latency over the unloaded")
                    .isLessThan(1.5);
        }
    }

    static Stream<Arguments> downstreams() {
        return Stream.of(1, 2, 3, 8, 40, 200)
                .flatMap(workers -> Stream.of(2.0, 10.0, 500.0)
                        .flatMap(millis ->
                                Stream.of(false, true).map(exponential -> Arguments.of(workers, millis, exponential))));
    }

    @ParameterizedTest
    @MethodSource("downstreams")
    void findsTheCapacity(int workers, double millis, boolean exponential) {
        new Pool(new Simulation(workers, settings -> {}), workers, millis, exponential)
                .assertKeptBusyAndFast(workers < 10 ? 6000 : 1000, 0.95);
    }

    @Test
    void followsTheCapacityDownAndUpAndKeepsItThroughALull() {
        Simulation simulation = new Simulation(1, settings -> {});
        Pool pool = new Pool(simulation, 40, 10, false);
        for (int workers : new int[] {40, 5, 80}) {
            pool.workers = workers;
            pool.assertKeptBusyAndFast(2000, 0.95);
        }
        simulation.run(600);
        simulation.publish(5000, 0);
        simulation.run(0.02);
        assertThat(simulation.dispatcher.audit().running()).isBetween(60, 200);
    }

    @ParameterizedTest
    @CsvSource({"1, 0", "8, 0", "8, 1", "100, 0", "100, 1"})
    void keepsWithinADownstreamThatRefusesBeyondItsSlots(int slots, int retryAfterSeconds) {
        Simulation simulation = new Simulation(1, settings -> {});
        int[] busy = {0};
        simulation.downstream = (message, end) -> {
            boolean refused = busy[0] == slots;
            busy[0] += refused ? 0 : 1;
            simulation.time.schedule(
                    refused ? Simulation.MILLI / 2 : 9 * Simulation.MILLI + simulation.random.nextInt(2_000_000),
                    () -> {
                        busy[0] -= refused ? 0 : 1;
                        end.accept(refused ? refusal(retryAfterSeconds) : null);
                    });
        };
        simulation.publish(slots * 2000, 0);
        simulation.run(20);
        assertThat(simulation.handled).hasSizeGreaterThan(slots * 1900);
        assertThat(simulation.calls).isLessThan(simulation.handled.size() * 115 / 100);
        assertThat(simulation.deadLetters).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void keepsWithinARateLimit(int retryAfterSeconds) {
        Simulation simulation = new Simulation(1, settings -> {});
        QuotaTable quota = new QuotaTable(1, simulation.time);
        List<Quota> rate = List.of(new Quota("total", Rate.perSecond(200), false));
        simulation.answerAfter(2, message -> quota.tryTake(rate, "") == null ? null : refusal(retryAfterSeconds));
        simulation.publish(20_000, 0);
        simulation.run(60);
        assertThat(simulation.handled).hasSizeGreaterThan(11_400);
        assertThat(simulation.calls).isLessThan(simulation.handled.size() * 3 / 2);
    }

    @Test
    void aDownstreamThatRefusesEverythingIsAskedOncePerRetryAfter() {
        Simulation simulation = new Simulation(1, settings -> {});
        simulation.answerAfter(2, message -> refusal(10));
        simulation.publish(1000, 0);
        simulation.run(95);
        assertThat(simulation.calls).isBetween(10, 25);
        assertThat(simulation.dispatcher.audit().state()).isEqualTo(Audit.State.PAUSED);
        simulation.answerAfter(2, message -> null);
        simulation.run(20);
        assertThat(simulation.handled).hasSize(1000);
    }

    @ParameterizedTest
    @CsvSource({"10, 0", "500, 0", "10, 5"})
    void messagesThatAreAlwaysRefusedHoldNoOtherUp(int millis, int retryAfterSeconds) {
        Simulation simulation = new Simulation(1, settings -> {});
        simulation.answerAfter(millis, message -> Simulation.number(message) < 2 ? refusal(retryAfterSeconds) : null);
        simulation.publish(2, 0);
        simulation.run(60);
        simulation.publish(10_000, 0);
        simulation.run(5 + millis / 2.0);
        assertThat(simulation.handled).hasSize(10_000);
        assertThat(simulation.deadLetters).isEmpty();
    }

    @Test
    void neverRunsMoreThanItsMaximum() {
        Simulation simulation = new Simulation(1, settings -> settings.maxConcurrency(2));
        simulation.answerAfter(10, message -> null);
        simulation.publish(10_000, 0);
        simulation.run(10);
        assertThat(simulation.handled.size()).isBetween(1900, 2020);
    }

    private static RejectedException refusal(int seconds) {
        return new RejectedException(new Rejection(Reason.THROTTLED, Duration.ofSeconds(seconds)));
    }
}
