package dev.loadline.pulsar;

import static dev.loadline.core.internal.Locks.locked;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.jspecify.annotations.Nullable;

/** Writes dead letters. It connects when the first one comes. Thread-safe. */
final class DeadLetterTopic {
    private final PulsarClient client;
    private final String name;
    private final boolean retained;
    private final ReentrantLock lock = new ReentrantLock();
    private @Nullable Producer<byte[]> producer;
    private boolean closed;

    /** @param retained its subscription is known to exist */
    DeadLetterTopic(PulsarClient client, String name, boolean retained) {
        this.retained = retained;
        this.client = client;
        this.name = name;
    }

    /** The one that keeps the letters, and that a replay reads. */
    ConsumerBuilder<byte[]> subscription() {
        return client.newConsumer()
                .topic(name)
                .subscriptionName("replay")
                .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest);
    }

    CompletionStage<?> write(Message<byte[]> source, Map<String, String> headers) throws PulsarClientException {
        Map<String, String> properties = new HashMap<>(source.getProperties());
        properties.putAll(headers);
        TypedMessageBuilder<byte[]> letter =
                producer().newMessage().value(source.getData()).properties(properties);
        if (source.hasBase64EncodedKey()) {
            letter.keyBytes(source.getKeyBytes());
        } else if (source.hasKey()) {
            letter.key(source.getKey());
        }
        if (source.hasOrderingKey()) {
            letter.orderingKey(source.getOrderingKey());
        }
        if (source.getEventTime() > 0) {
            letter.eventTime(source.getEventTime());
        }
        return letter.sendAsync();
    }

    private Producer<byte[]> producer() throws PulsarClientException {
        lock.lock();
        try {
            if (closed) {
                throw new PulsarClientException.AlreadyClosedException("The consumer is closed");
            }
            // One that has lost its topic may never reconnect. What it still had to send fails, and is sent again.
            if (producer == null || !producer.isConnected()) {
                if (producer != null) {
                    producer.close();
                    producer = null;
                }
                if (!retained) {
                    retain();
                }
                producer = client.newProducer()
                        .topic(name)
                        .enableBatching(false)
                        .enableChunking(true)
                        .create();
            }
            return producer;
        } finally {
            lock.unlock();
        }
    }

    /** Pulsar deletes what no subscription waits for. */
    private void retain() throws PulsarClientException {
        try {
            subscription().startPaused(true).subscribe().close();
        } catch (PulsarClientException.ConsumerBusyException inUse) {
            // So it exists.
        }
    }

    void close() throws PulsarClientException {
        Producer<byte[]> last = locked(lock, () -> {
            closed = true;
            return producer;
        });
        if (last != null) {
            last.close();
        }
    }
}
