package dev.loadline.pulsar;

import dev.loadline.consumer.Message;
import dev.loadline.consumer.Source;
import dev.loadline.core.internal.Faults;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;

/** Drives Pulsar's consumer. It holds back by not receiving, since a negative acknowledgement would count against the message. */
final class PulsarSubscription implements Source.Subscription {
    /** A subscription cannot say that it is at its end, so a replay ends after this long with nothing to receive. */
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final ConsumerBuilder<byte[]> builder;
    private final DeadLetterTopic deadLetters;
    private final Source.Intake intake;
    private final Faults faults = new Faults(PulsarSource.class, "Acknowledging");
    private final long openedAtMillis = Clock.systemUTC().millis();
    private @Nullable Consumer<byte[]> consumer;
    private long quietNanos;

    PulsarSubscription(ConsumerBuilder<byte[]> builder, DeadLetterTopic deadLetters, Source.Intake intake)
            throws PulsarClientException {
        this.builder = builder;
        this.deadLetters = deadLetters;
        this.intake = intake;
        this.consumer = builder.subscribe();
    }

    @Override
    public boolean poll() throws PulsarClientException, InterruptedException {
        if (consumer == null) {
            consumer = builder.subscribe();
        }
        Consumer<byte[]> from = consumer;
        intake.awaitRoom();
        long untilNanos = System.nanoTime() + Source.Intake.PATIENCE.toNanos();
        while (intake.hasRoom() && untilNanos - System.nanoTime() > 0) {
            long askedAtNanos = System.nanoTime();
            org.apache.pulsar.client.api.Message<byte[]> received =
                    from.receive((int) Source.Intake.PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
            if (from.getLastDisconnectedTimestamp() > 0) {
                break;
            }
            if (received == null || (intake.isReplay() && received.getPublishTime() >= openedAtMillis)) {
                quietNanos += System.nanoTime() - askedAtNanos;
            } else {
                quietNanos = 0;
                intake.add(message(received), new Receipt(from, received));
            }
        }
        if (from.getLastDisconnectedTimestamp() > 0) {
            // The broker sends all that is unacknowledged again, perhaps to others. Our copies would run out of order.
            intake.handBack(receipt -> true);
            consumer = null;
            quietNanos = 0;
            from.close();
        }
        return !intake.isReplay() || quietNanos < QUIET_NANOS;
    }

    private static Message message(org.apache.pulsar.client.api.Message<byte[]> received) {
        return new Message(
                received.getTopicName(),
                received.getMessageId().toString(),
                received.hasOrderingKey()
                        ? received.getOrderingKey()
                        : received.hasKey() ? received.getKeyBytes() : null,
                received.getData(),
                received.getProperties(),
                Instant.ofEpochMilli(received.getPublishTime()),
                received);
    }

    @Override
    public void close() throws PulsarClientException {
        try {
            if (consumer != null) {
                consumer.close();
            }
        } finally {
            deadLetters.close();
        }
    }

    private final class Receipt implements Source.Receipt {
        private final Consumer<byte[]> from;
        private final org.apache.pulsar.client.api.Message<byte[]> received;

        Receipt(Consumer<byte[]> from, org.apache.pulsar.client.api.Message<byte[]> received) {
            this.from = from;
            this.received = received;
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of failure.
        public void acknowledge() {
            from.acknowledgeAsync(received).whenComplete((unused, failure) -> {
                if (failure != null) {
                    faults.report(failure);
                }
            });
        }

        @Override
        public CompletionStage<?> deadLetter(Map<String, String> headers) throws PulsarClientException {
            return deadLetters.write(received, headers);
        }
    }
}
