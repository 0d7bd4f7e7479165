package dev.loadline.kafka;

import static dev.loadline.core.internal.Locks.locked;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Writes dead letters, with the consumer's address and credentials. It connects when the first one comes. Thread-safe. */
final class DeadLetterTopic {
    final String name;
    private final Map<String, Object> properties;
    private final ReentrantLock lock = new ReentrantLock();
    private @Nullable Producer<byte[], byte[]> producer;
    private boolean closed;

    DeadLetterTopic(Map<String, Object> consumerProperties, String name) {
        this.name = name;
        this.properties = new HashMap<>(consumerProperties);
        properties
                .keySet()
                .removeIf(key -> ConsumerConfig.configNames().contains(key)
                        && !ProducerConfig.configNames().contains(key));
        properties.remove(ProducerConfig.INTERCEPTOR_CLASSES_CONFIG);
        properties.remove(ProducerConfig.CLIENT_ID_CONFIG);
        properties.put(ProducerConfig.ACKS_CONFIG, "all");
        // An idempotent producer has errors that it never recovers from, and a repeated letter does no harm.
        properties.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false);
        properties.putIfAbsent(ProducerConfig.MAX_BLOCK_MS_CONFIG, 5000);
        // What fitted in its own topic, perhaps compressed, should fit here.
        properties.putIfAbsent(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, 32 << 20);
        properties.putIfAbsent(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip");
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback hears the same.
    CompletionStage<?> write(ConsumerRecord<byte[], byte[]> source, Map<String, String> headers) {
        ProducerRecord<byte[], byte[]> letter =
                new ProducerRecord<>(name, null, source.key(), source.value(), source.headers());
        headers.forEach((key, value) -> letter.headers().remove(key).add(key, value.getBytes(UTF_8)));
        CompletableFuture<Object> written = new CompletableFuture<>();
        locked(lock, this::producer).send(letter, (metadata, failure) -> {
            if (failure == null) {
                written.complete(metadata);
            } else {
                written.completeExceptionally(failure);
            }
        });
        return written;
    }

    private Producer<byte[], byte[]> producer() {
        if (closed) {
            throw new IllegalStateException("The consumer is closed");
        }
        if (producer == null) {
            producer = new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
        }
        return producer;
    }

    /** Whatever is still unwritten was never acknowledged. */
    void close() {
        Producer<byte[], byte[]> last = locked(lock, () -> {
            closed = true;
            return producer;
        });
        if (last != null) {
            last.close(Duration.ZERO);
        }
    }
}
