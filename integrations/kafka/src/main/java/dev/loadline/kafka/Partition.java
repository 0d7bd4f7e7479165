package dev.loadline.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.consumer.Message;
import dev.loadline.consumer.Source;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * One assignment of a partition: what has been fetched, and how far it is safe to commit. Records are acknowledged on
 * any thread. The rest is for the polling thread.
 */
final class Partition {
    /** Polled, and not yet given to the engine. */
    final Deque<ConsumerRecord<byte[], byte[]>> held = new ArrayDeque<>();

    /** Where a replay stops. */
    long endOffset = Long.MAX_VALUE;

    private final DeadLetterTopic deadLetters;
    private final long window;

    /** In order of offset, and guarded by its own monitor. */
    private final Set<Unfinished> unfinished = new LinkedHashSet<>();

    // Offsets have gaps, so the window counts records.
    private long given;
    private long committed;
    private long nextOffset = -1;
    private boolean startCommitted;

    /** All the first {@code records} that were given are settled, and {@code offset} comes after them. */
    record Position(long records, OffsetAndMetadata offset) {}

    /** @param window the most records past the committed offset, and so the most that a crash can repeat */
    Partition(long window, DeadLetterTopic deadLetters) {
        this.window = window;
        this.deadLetters = deadLetters;
    }

    boolean hasStart() {
        return nextOffset >= 0;
    }

    void startAt(long offset) {
        nextOffset = offset;
    }

    void hold(ConsumerRecord<byte[], byte[]> record) {
        if (!hasStart()) {
            startAt(record.offset());
        }
        held.add(record);
    }

    /** Returns whether there was a record to give. */
    boolean giveNext(Source.Intake intake) {
        if (held.isEmpty() || given - committed >= window) {
            return false;
        }
        ConsumerRecord<byte[], byte[]> record = held.remove();
        Unfinished receipt = new Unfinished(record, given++);
        nextOffset = record.offset() + 1;
        synchronized (unfinished) {
            unfinished.add(receipt);
        }
        intake.add(message(record), receipt);
        return true;
    }

    private static Message message(ConsumerRecord<byte[], byte[]> record) {
        Map<String, String> headers = new LinkedHashMap<>();
        for (Header header : record.headers()) {
            headers.put(header.key(), header.value() == null ? "" : new String(header.value(), UTF_8));
        }
        // A record without a timestamp is not known to be old.
        Instant published =
                record.timestamp() < 0 ? Clock.systemUTC().instant() : Instant.ofEpochMilli(record.timestamp());
        return new Message(
                record.topic(),
                record.partition() + "@" + record.offset(),
                record.key(),
                record.value(),
                headers,
                published,
                record);
    }

    /** The lowest unfinished offset, or else the one after the last. Null if that is already committed. */
    @Nullable
    Position uncommitted() {
        Unfinished first;
        synchronized (unfinished) {
            first = unfinished.isEmpty() ? null : unfinished.iterator().next();
        }
        long records = first == null ? given : first.number;
        return !hasStart() || (startCommitted && records == committed)
                ? null
                : new Position(records, new OffsetAndMetadata(first == null ? nextOffset : first.record.offset()));
    }

    void onCommitted(Position position) {
        committed = Math.max(committed, position.records());
        startCommitted = true;
    }

    boolean isWindowHalfFull() {
        return given - committed > window / 2;
    }

    static Predicate<Source.Receipt> receiptsOf(Collection<Partition> partitions) {
        Set<Partition> owners = Set.copyOf(partitions);
        return receipt -> receipt instanceof Unfinished record && owners.contains(record.owner());
    }

    private final class Unfinished implements Source.Receipt {
        final ConsumerRecord<byte[], byte[]> record;
        final long number;

        Unfinished(ConsumerRecord<byte[], byte[]> record, long number) {
            this.record = record;
            this.number = number;
        }

        Partition owner() {
            return Partition.this;
        }

        @Override
        public void acknowledge() {
            synchronized (unfinished) {
                unfinished.remove(this);
            }
        }

        @Override
        public CompletionStage<?> deadLetter(Map<String, String> headers) {
            return deadLetters.write(record, headers);
        }
    }
}
