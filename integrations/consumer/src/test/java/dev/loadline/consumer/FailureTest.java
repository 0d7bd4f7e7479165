package dev.loadline.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is retried, what is dead-lettered, and what is acknowledged. */
class FailureTest {
    private final Exception error = new IllegalStateException("status 500");

    private static void assertInOrderByKey(Simulation simulation) {
        assertThat(simulation.handled.stream()
                        .filter(message -> message.key() != null)
                        .collect(Collectors.groupingBy(
                                Message::keyText, Collectors.mapping(Simulation::number, Collectors.toList())))
                        .values())
                .allSatisfy(numbers -> assertThat(numbers).isSorted());
    }

    private static Set<String> ids(int count, IntPredicate which) {
        return IntStream.range(0, count).filter(which).mapToObj(id -> "" + id).collect(Collectors.toSet());
    }

    @ParameterizedTest
    @CsvSource({"1000, 0, 0", "1000, 50, 0", "1000, 5, 0", "10, 0, 0", "1000, 0, 0.05", "1000, 500, 0.3"})
    void onlyPoisonIsDeadLetteredThroughOutagesAndFlakiness(int oneIn, int keys, double flaky) {
        for (int seed = 0; seed < 3; seed++) {
            Simulation simulation = new Simulation(seed, settings -> settings.maxConcurrency(50));
            IntPredicate poison = id -> id % oneIn == 3 && id < 9500;
            boolean[] out = {false};
            simulation.answerAfter(
                    5,
                    message ->
                            out[0] || poison.test(Simulation.number(message)) || simulation.random.nextDouble() < flaky
                                    ? error
                                    : null);
            simulation.publish(10_000, keys);
            for (double outage : new double[] {0.1, 3, 600}) {
                simulation.run(0.4);
                out[0] = true;
                simulation.run(outage);
                out[0] = false;
            }
            simulation.run(600);
            assertThat(simulation.deadLetters.keySet()).isEqualTo(ids(10_000, poison));
            assertThat(simulation.acknowledged).hasSize(10_000);
            assertThat(simulation.mostPending).isLessThanOrEqualTo(1000);
            assertInOrderByKey(simulation);
        }
    }

    @Test
    void anOutageStopsFetchingAndIsSparedTheRetries() {
        Simulation simulation = new Simulation(1, settings -> {});
        simulation.answerAfter(5, message -> error);
        simulation.publish(10_000, 0);
        simulation.run(3);
        assertThat(simulation.dispatcher.hasRoom()).isFalse();
        assertThat(simulation.dispatcher.audit().state()).isEqualTo(Audit.State.PAUSED);
        simulation.run(3600);
        assertThat(simulation.calls).isLessThan(4000);
        assertThat(simulation.acknowledged).isEmpty();
        simulation.answerAfter(5, message -> null);
        simulation.run(15);
        assertThat(simulation.handled).hasSize(10_000);
    }

    @Test
    void poisonIsDeadLetteredWithItsCauseEvenIfTheTopicFallsSilent() {
        Simulation simulation = new Simulation(1, settings -> {});
        simulation.answerAfter(
                1, message -> Simulation.number(message) == 5 ? new IOException("cannot read", error) : null);
        simulation.publish(20, 0);
        simulation.run(1);
        assertThat(simulation.deadLetters.keySet()).containsExactly("5");
        assertThat(simulation.deadLetters.get("5"))
                .containsEntry("Loadline-Cause", "poison")
                .containsEntry("Loadline-Failures", "3")
                .containsEntry("Loadline-Topic", "orders")
                .containsEntry("Loadline-Error", "java.io.IOException: cannot read; caused by " + error);
    }

    @Test
    void aLoneFailureWaitsForAWitness() {
        Simulation simulation = new Simulation(1, settings -> {});
        simulation.answerAfter(1, message -> Simulation.number(message) == 0 ? error : null);
        simulation.publish(1, 0);
        simulation.run(600);
        assertThat(simulation.dispatcher.audit()).returns(1, Audit::failing).returns(Audit.State.RUNNING, Audit::state);
        simulation.publish(1, 0);
        simulation.run(15);
        assertThat(simulation.deadLetters.keySet()).containsExactly("0");
    }

    @Test
    void aLongRunOfPoisonPassesOnceHealthyMessagesFollow() {
        Simulation simulation = new Simulation(1, settings -> {});
        IntPredicate poison = id -> id >= 1000 && id < 1200;
        simulation.answerAfter(5, message -> poison.test(Simulation.number(message)) ? error : null);
        simulation.publish(5000, 0);
        simulation.run(300);
        assertThat(simulation.deadLetters.keySet()).isEqualTo(ids(5000, poison));
    }

    @Test
    void declaredPoisonNeedsNoWitnessAndOpensNoBreaker() {
        Simulation simulation = new Simulation(1, settings -> {});
        simulation.answerAfter(1, message -> new CompletionException(new PoisonException("not JSON")));
        simulation.publish(500, 1);
        simulation.run(2);
        assertThat(simulation.deadLetters).hasSize(500);
        assertThat(simulation.calls).isEqualTo(500);
    }

    @Test
    void aMessageThatCannotReachItsShardIsNeverPoison() {
        Simulation simulation = new Simulation(1, settings -> {});
        simulation.answerAfter(1, message -> Simulation.number(message) % 100 == 0 ? new ConnectException() : null);
        simulation.publish(5000, 0);
        simulation.run(60);
        assertThat(simulation.dispatcher.audit()).returns(50, Audit::failing).returns(0L, Audit::deadLettered);
    }

    @Test
    void nothingIsAcknowledgedUntilItIsSafelyInTheDeadLetterTopic() {
        Simulation simulation = new Simulation(1, settings -> {});
        simulation.answerAfter(1, message -> Simulation.number(message) == 0 ? new PoisonException("bad") : null);
        simulation.deadLetterTopicDown = true;
        simulation.publish(2, 1);
        simulation.run(60);
        assertThat(simulation.acknowledged).isEmpty();
        simulation.deadLetterTopicDown = false;
        simulation.run(3);
        assertThat(simulation.acknowledged).containsExactlyInAnyOrder("0", "1");
    }

    @Test
    void staleMessagesAreSetAsideUnhandled() {
        Simulation simulation = new Simulation(1, settings -> settings.maxAge(Duration.ofHours(1)));
        simulation.answerAfter(1, message -> null);
        simulation.backlog.add(ListSource.message(-1, "a", Instant.EPOCH));
        simulation.publish(1, 0);
        simulation.run(1);
        assertThat(simulation.handled).extracting(Message::id).containsExactly("0");
        assertThat(simulation.deadLetters.get("-1")).containsEntry("Loadline-Cause", "stale");
        assertThat(simulation.dispatcher.audit()).returns(1L, Audit::stale).returns(0L, Audit::deadLettered);
    }

    @Test
    void theBufferIsBoundedInBytesToo() {
        Simulation simulation = new Simulation(1, settings -> settings.buffer(1000, 70));
        simulation.answerAfter(10, message -> null);
        simulation.publish(100, 1);
        simulation.run(2);
        assertThat(simulation.mostPending).isEqualTo(10);
        assertThat(simulation.handled).hasSize(100);
    }

    @Test
    void aLateEndIsNotAcknowledgedAndItsKeyWaitsForIt() {
        Simulation simulation = new Simulation(1, settings -> {});
        simulation.answerAfter(1000, message -> null);
        simulation.publish(3, 1);
        simulation.run(0.1);
        simulation.dispatcher.handBack(receipt -> true, 0);
        simulation.publish(1, 1);
        simulation.run(0.5);
        assertThat(simulation.calls).isOne();
        simulation.run(3);
        assertThat(simulation.acknowledged).containsExactly("3");
        assertThat(simulation.dispatcher.audit()).returns(3L, Audit::handedBack).returns(0, Audit::pending);
    }

    @Test
    void aStoredDeadLetterIsRestored() {
        Map<String, String> stored = Map.of(
                "Loadline-Topic",
                "orders",
                "Loadline-Id",
                "2@17",
                "Loadline-Published",
                "1700000000000",
                "Loadline-Cause",
                "poison",
                "Loadline-Error",
                "x",
                "Loadline-Failures",
                "3",
                "trace",
                "abc");
        assertThat(DeadLetters.restore(new Message("dead", "0@0", null, null, stored, Instant.EPOCH, "")))
                .isEqualTo(new Message(
                        "orders",
                        "2@17",
                        null,
                        null,
                        Map.of("trace", "abc"),
                        Instant.ofEpochSecond(1_700_000_000),
                        ""));
    }

    @Test
    void poisonThatIsSlowToFailCannotTakeEverySlot() {
        Simulation simulation = new Simulation(1, settings -> settings.maxConcurrency(1));
        simulation.downstream = (message, end) -> {
            boolean poison = Simulation.number(message) < 3;
            simulation.time.schedule((poison ? 10_000 : 1) * Simulation.MILLI, () -> end.accept(poison ? error : null));
        };
        simulation.publish(100, 0);
        simulation.run(600);
        assertThat(simulation.deadLetters.keySet()).isEqualTo(ids(3, id -> true));
        assertThat(simulation.acknowledged).hasSize(100);
    }

    @Test
    void retriesKeepToTheirBackoffWhenCallsAreSlow() {
        Simulation simulation = new Simulation(1, settings -> settings.maxConcurrency(100));
        simulation.answerAfter(
                100,
                message -> Simulation.number(message) < 2000 && Simulation.number(message) % 20 == 0
                        ? new ConnectException()
                        : null);
        simulation.publish(50_000, 0);
        simulation.run(30);
        assertThat(simulation.dispatcher.audit().retries()).isLessThan(100 * 30);
    }

    @Test
    void poisonAsLargeAsTheBufferStillGetsAWitness() {
        Simulation simulation = new Simulation(1, settings -> settings.buffer(1000, 1));
        simulation.answerAfter(1, message -> Simulation.number(message) == 0 ? error : null);
        simulation.publish(10, 0);
        simulation.run(10);
        assertThat(simulation.acknowledged).hasSize(10);
    }
}
