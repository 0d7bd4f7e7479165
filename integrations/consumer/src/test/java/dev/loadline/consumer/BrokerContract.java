package dev.loadline.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What every broker's adapter must do. */
public abstract class BrokerContract {
    private static final int RECORDS = 100_000;
    private static final int KEYS = 500;

    protected abstract Broker broker();

    /** The most messages that the death of a consumer with this buffer can repeat. */
    protected abstract int window(int bufferRecords, int partitions);

    protected static ConditionFactory await() {
        return Awaitility.await().pollInSameThread().atMost(Duration.ofSeconds(100));
    }

    /** Records what succeeds. The planted poison fails just as everything does in an outage. */
    private static final class Downstream {
        final BitSet done = new BitSet();
        final List<Integer> outOfOrder = new ArrayList<>();
        final AtomicInteger refused = new AtomicInteger();
        volatile boolean out;
        int duplicates;

        static boolean isPoison(int number) {
            return number % 4999 == 1234;
        }

        synchronized int answer(String body) {
            int number = Integer.parseInt(body);
            if (out || isPoison(number)) {
                refused.incrementAndGet();
                return 500;
            }
            if (number >= KEYS && !done.get(number - KEYS) && !isPoison(number - KEYS)) {
                outOfOrder.add(number);
            }
            duplicates += done.get(number) ? 1 : 0;
            done.set(number);
            return 204;
        }

        synchronized int count() {
            return done.cardinality();
        }
    }

    @Test
    @Timeout(400)
    public void nothingIsLostWhileConsumersAreKilledAndAddedAndTheDownstreamIsOut() throws Exception {
        broker().create("chaos", 4);
        broker().publish("chaos", RECORDS, number -> "key" + number % KEYS, number -> "" + number);
        Downstream downstream = new Downstream();
        try (Endpoint endpoint = new Endpoint(downstream::answer);
                ConsumerProcess first = new ConsumerProcess(broker(), "chaos", endpoint.uri(), 200)) {
            await().until(() -> downstream.count() > 5_000);
            try (ConsumerProcess second = new ConsumerProcess(broker(), "chaos", endpoint.uri(), 200)) {
                await().until(() -> downstream.count() > 30_000);
                first.close();
                await().until(() -> downstream.count() > 45_000);
                int before = downstream.refused.get();
                downstream.out = true;
                try (ConsumerProcess third = new ConsumerProcess(broker(), "chaos", endpoint.uri(), 200)) {
                    await().pollDelay(Duration.ofSeconds(6)).until(() -> downstream.refused.get() > before + 20);
                    downstream.out = false;
                    await().until(() -> downstream.count() > 75_000);
                    second.stopGracefully();
                    await().until(() -> broker().unacknowledged("chaos") == 0);
                    third.stopGracefully();
                }
            }
        }

        Set<String> poison = IntStream.range(0, RECORDS)
                .filter(Downstream::isPoison)
                .mapToObj(number -> "" + number)
                .collect(Collectors.toSet());
        System.out.println("Duplicates: " + downstream.duplicates);
        assertThat(downstream.count()).isEqualTo(RECORDS - poison.size());
        assertThat(downstream.outOfOrder).isEmpty();
        // One death, and three rebalances.
        assertThat(downstream.duplicates).isLessThanOrEqualTo(4 * window(200, 4));
        assertThat(broker().deadLetters("chaos").stream()
                        .map(headers -> headers.get("number"))
                        .collect(Collectors.toSet()))
                .isEqualTo(poison);
    }

    @Test
    public void deadLettersCarryTheirCauseAndEachReplayTakesWhatIsLeft() throws Exception {
        broker().create("replayed", 1);
        broker().publish(
                        "replayed",
                        4,
                        number -> number == 3 ? null : "ké" + number,
                        number -> number == 3 ? null : "vé" + number);
        List<Message> originals = new CopyOnWriteArrayList<>();
        try (LoadlineConsumer consumer = LoadlineConsumer.from(broker().source("replayed"))
                .maxConcurrency(1)
                .handler(message -> {
                    originals.add(message);
                    throw new PoisonException("no good");
                })
                .start()) {
            await().until(() -> consumer.audit().deadLettered() == 4);
        }
        assertThat(broker().unacknowledged("replayed")).isZero();
        assertThat(broker().deadLetters("replayed").get(0))
                .containsEntry("number", "0")
                .containsEntry("Loadline-Cause", "poison")
                .containsEntry("Loadline-Id", originals.get(0).id())
                .containsEntry("Loadline-Error", PoisonException.class.getName() + ": no good");

        List<Message> replayed = new CopyOnWriteArrayList<>();
        ConsumerBuilder replay = LoadlineConsumer.from(broker().source("replayed"))
                .maxConcurrency(1)
                .handler(message -> {
                    replayed.add(message);
                    if (replayed.size() == 2) {
                        throw new PoisonException("still no good");
                    }
                });
        assertThat(replay.replay()).returns(3L, Audit::done).returns(1L, Audit::deadLettered);
        assertThat(replayed)
                .usingRecursiveFieldByFieldElementComparatorIgnoringFields("original")
                .isEqualTo(originals);
        assertThat(replayed.get(3)).returns(null, Message::key).returns(null, Message::value);
        assertThat(replay.replay()).returns(1L, Audit::received).returns(1L, Audit::done);
        assertThat(replayed.get(4)).returns("ké1", Message::keyText).returns("vé1", Message::text);
        assertThat(replay.replay().received()).isZero();
    }

    @Test
    public void aStaleBacklogIsSetAside() throws Exception {
        broker().create("stale", 2);
        broker().publish("stale", 300, number -> null, number -> "old");
        Thread.sleep(5);
        try (LoadlineConsumer consumer = LoadlineConsumer.from(broker().source("stale"))
                .maxAge(Duration.ofMillis(1))
                .handler(message -> {})
                .start()) {
            await().until(() -> consumer.audit().stale() == 300);
        }
        assertThat(broker().unacknowledged("stale")).isZero();
        assertThat(broker().deadLetters("stale"))
                .hasSize(300)
                .allMatch(headers -> headers.get("Loadline-Cause").equals("stale"));
    }
}
