package dev.loadline.pulsar;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.consumer.Audit;
import dev.loadline.consumer.Broker;
import dev.loadline.consumer.BrokerContract;
import dev.loadline.consumer.LoadlineConsumer;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class PulsarTest extends BrokerContract {
    private static PulsarBroker broker;

    @BeforeAll
    static void start() throws Exception {
        broker = new PulsarBroker();
    }

    @AfterAll
    static void stop() throws Exception {
        broker.close();
    }

    @Override
    protected Broker broker() {
        return broker;
    }

    /** The client holds acknowledgements back until it has 1,000 for a partition, or for 100 ms. */
    @Override
    protected int window(int bufferRecords, int partitions) {
        return bufferRecords + 1000 * partitions;
    }

    @Test
    void whatIsHeldBackThroughAReconnectRunsOnceAndWithinTheLimit() throws Exception {
        broker.create("held", 1);
        broker.publish("held", 500, number -> "key" + number % 50, number -> "" + number);
        AtomicBoolean overloaded = new AtomicBoolean(true);
        AtomicInteger running = new AtomicInteger();
        AtomicInteger mostRunning = new AtomicInteger();
        List<String> handled = new CopyOnWriteArrayList<>();
        PulsarSource source =
                ((PulsarSource) broker.source("held")).configure(consumer -> consumer.receiverQueueSize(500));
        try (LoadlineConsumer consumer = LoadlineConsumer.from(source)
                .maxConcurrency(3)
                .handler(message -> {
                    if (overloaded.get()) {
                        throw new RejectedException(new Rejection(Reason.THROTTLED));
                    }
                    mostRunning.accumulateAndGet(running.incrementAndGet(), Math::max);
                    handled.add(message.text());
                    Thread.sleep(1);
                    running.decrementAndGet();
                })
                .start()) {
            await().until(() -> consumer.audit().state() == Audit.State.PAUSED);
            broker.admin.topics().unload("held");
            await().until(() -> consumer.audit().handedBack() > 0);
            overloaded.set(false);
            await().until(() -> broker.unacknowledged("held") == 0);
            assertThat(consumer.audit().deadLettered()).isZero();
        }
        assertThat(handled).hasSize(500).doesNotHaveDuplicates();
        assertThat(mostRunning).hasValueLessThanOrEqualTo(3);
    }
}
