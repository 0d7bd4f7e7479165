package dev.loadline.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record from a broker. Its arrays are not copied, so do not change them.
 *
 * @param topic where it was first published, even in a replay
 * @param id unique within the topic, and the same at each delivery
 * @param value null for a tombstone
 * @param headers Kafka's headers or Pulsar's properties; of repeated ones, the last
 * @param original the client's own object, for whatever else it knows
 */
@SuppressWarnings("ArrayRecordComponent") // Copies would double the buffer.
public record Message(
        String topic,
        String id,
        byte @Nullable [] key,
        byte @Nullable [] value,
        Map<String, String> headers,
        Instant published,
        Object original) {

    /** The key as UTF-8; empty if there is none. */
    public String keyText() {
        return key == null ? "" : new String(key, UTF_8);
    }

    /** The value as UTF-8; empty if there is none. */
    public String text() {
        return value == null ? "" : new String(value, UTF_8);
    }

    long size() {
        long size = (key == null ? 0L : key.length) + (value == null ? 0 : value.length);
        for (Map.Entry<String, String> header : headers.entrySet()) {
            size += header.getKey().length() + header.getValue().length();
        }
        return size;
    }

    /** Leaves out the contents, which may be private. */
    @Override
    public String toString() {
        return topic + " " + id;
    }
}
