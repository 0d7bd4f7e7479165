package dev.loadline.pulsar;

import static java.util.Objects.requireNonNull;

import dev.loadline.consumer.Source;
import dev.loadline.core.internal.Checks;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;

/**
 * Pulsar topics, for {@link dev.loadline.consumer.LoadlineConsumer#from}. The subscription is {@code Key_Shared}, or
 * {@code Shared} if the consumer is unordered. Each message's {@code original()} is Pulsar's {@code Message<byte[]>}.
 */
public final class PulsarSource implements Source {
    /** Pulsar's 1,000 would let a slow consumer keep seconds of work from the others. */
    private static final int RECEIVER_QUEUE = 16;

    private final PulsarClient client;
    private final String subscription;
    private final List<String> topics;
    private String deadLetterTopic;
    private Consumer<ConsumerBuilder<byte[]>> changes = builder -> {};

    private PulsarSource(PulsarClient client, String subscription, List<String> topics) {
        this.client = client;
        this.subscription = subscription;
        this.topics = topics;
        this.deadLetterTopic = topics.get(0) + "-" + subscription + "-DLQ";
    }

    /** The client stays yours to close. */
    public static PulsarSource of(PulsarClient client, String subscription, String... topics) {
        Checks.require(!subscription.isBlank(), "name the subscription");
        Checks.require(topics.length > 0, "name at least one topic");
        return new PulsarSource(requireNonNull(client), subscription, List.of(topics));
    }

    /** By default {@code TOPIC-SUBSCRIPTION-DLQ}, after the first topic. */
    public PulsarSource deadLetterTopic(String topic) {
        deadLetterTopic = requireNonNull(topic);
        return this;
    }

    /**
     * Changes Pulsar's consumer. Set no listener, acknowledgement timeout or dead-letter policy: they would act on
     * messages that are only being held back.
     */
    public PulsarSource configure(Consumer<ConsumerBuilder<byte[]>> changes) {
        this.changes = requireNonNull(changes);
        return this;
    }

    @Override
    public String name() {
        return subscription;
    }

    @Override
    public List<String> topics() {
        return topics;
    }

    @Override
    public String deadLetterTopic() {
        return deadLetterTopic;
    }

    @Override
    public Subscription open(Intake intake) {
        DeadLetterTopic deadLetters = new DeadLetterTopic(client, deadLetterTopic, intake.isReplay());
        ConsumerBuilder<byte[]> builder = intake.isReplay()
                ? deadLetters.subscription()
                : client.newConsumer()
                        .topics(topics)
                        .subscriptionName(subscription)
                        .subscriptionType(intake.isOrdered() ? SubscriptionType.Key_Shared : SubscriptionType.Shared)
                        .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest);
        changes.accept(builder.receiverQueueSize(RECEIVER_QUEUE));
        try {
            return new PulsarSubscription(builder, deadLetters, intake);
        } catch (PulsarClientException e) {
            throw new UncheckedIOException(e);
        }
    }
}
