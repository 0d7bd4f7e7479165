package dev.loadline.kafka;

import static java.util.Objects.requireNonNull;

import dev.loadline.consumer.Source;
import dev.loadline.core.Deadline;
import dev.loadline.core.internal.Faults;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.slf4j.LoggerFactory;

/** Drives Kafka's consumer. It holds back by pausing partitions, and goes on polling, so that it stays in the group. */
final class KafkaSubscription implements Source.Subscription, ConsumerRebalanceListener {
    private static final int WINDOW_IN_BUFFERS = 10;
    private static final long COMMIT_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final Duration LAST_COMMIT_TIMEOUT = Duration.ofSeconds(10);

    private static final Duration POSITION_TIMEOUT = Duration.ofMillis(20);

    private static final Duration METADATA_TIMEOUT = Duration.ofSeconds(2);

    /** A poll does not return when a window opens. */
    private static final Duration BRIEFLY = Duration.ofMillis(5);

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final DeadLetterTopic deadLetters;
    private final Set<TopicPartition> pausedByUser;
    private final Source.Intake intake;
    private final Faults faults = new Faults(KafkaSource.class, "Committing offsets");
    private final Map<TopicPartition, Partition> partitions = new HashMap<>();
    private final List<String> topics;
    private final String address;
    private final Deadline joinBy = Deadline.after(Duration.ofSeconds(20));
    private boolean joined;
    private long polledAtNanos = System.nanoTime();
    private long committedAtNanos = System.nanoTime();
    private Future<?> lastCommit = CompletableFuture.completedFuture(null);

    KafkaSubscription(
            Map<String, Object> properties,
            List<String> topics,
            DeadLetterTopic deadLetters,
            Set<TopicPartition> pausedByUser,
            Source.Intake intake) {
        this.consumer = new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        this.address = String.valueOf(properties.get("bootstrap.servers"));
        this.topics = topics;
        this.deadLetters = deadLetters;
        this.pausedByUser = pausedByUser;
        this.intake = intake;
        try {
            if (intake.isReplay()) {
                assignDeadLetters();
            } else {
                consumer.subscribe(topics, this);
            }
        } catch (RuntimeException e) {
            consumer.close();
            throw e;
        }
    }

    private void assignDeadLetters() {
        List<TopicPartition> all = consumer.partitionsFor(deadLetters.name).stream()
                .map(info -> new TopicPartition(info.topic(), info.partition()))
                .toList();
        consumer.assign(all);
        onPartitionsAssigned(all);
        consumer.endOffsets(all).forEach((id, end) -> requireNonNull(partitions.get(id)).endOffset = end);
    }

    @Override
    public boolean poll() throws InterruptedException {
        if (intake.isReplay() && partitions.isEmpty()) {
            return false;
        }
        intake.awaitRoom();
        boolean room = giveHeld();
        commit();
        if (room || System.nanoTime() - polledAtNanos >= Source.Intake.PATIENCE.toNanos()) {
            fetch(room);
        }
        if (partitions.isEmpty()) {
            explainIdleness();
        }
        return !intake.isReplay()
                || !partitions.entrySet().stream()
                        .allMatch(
                                entry -> entry.getValue().held.isEmpty() && isAtEnd(entry.getKey(), entry.getValue()));
    }

    /** Kafka's client waits for ever, and throws nothing, on a wrong address or a mistyped topic. */
    private void explainIdleness() {
        if (!joined && joinBy.isExpired()) {
            throw new KafkaException("Has not joined the group yet. Is there a broker at " + address + "?");
        }
        if (joined
                && topics.stream()
                        .allMatch(topic ->
                                consumer.partitionsFor(topic, METADATA_TIMEOUT).isEmpty())) {
            throw new KafkaException("None of the topics " + topics + " exists at " + address);
        }
    }

    /** Gives from each partition in turn. Returns whether there is room for more. */
    private boolean giveHeld() {
        Deque<Partition> turns = new ArrayDeque<>();
        partitions.forEach((id, partition) -> {
            if (!partition.held.isEmpty() && !pausedByUser.contains(id)) {
                turns.add(partition);
            }
        });

        while (intake.hasRoom()) {
            Partition next = turns.poll();
            if (next == null) {
                return true;
            }
            if (next.giveNext(intake)) {
                turns.add(next);
            }
        }
        return false;
    }

    private void fetch(boolean room) {
        List<TopicPartition> pause = new ArrayList<>();
        List<TopicPartition> resume = new ArrayList<>();
        Set<TopicPartition> pausedNow = consumer.paused();
        partitions.forEach((id, partition) -> {
            boolean paused = !room || !partition.held.isEmpty() || pausedByUser.contains(id) || isAtEnd(id, partition);
            if (paused != pausedNow.contains(id)) {
                (paused ? pause : resume).add(id);
            }
        });
        consumer.pause(pause);
        consumer.resume(resume);
        boolean holding = partitions.values().stream().anyMatch(partition -> !partition.held.isEmpty());
        ConsumerRecords<byte[], byte[]> records =
                consumer.poll(!room ? Duration.ZERO : holding ? BRIEFLY : Source.Intake.PATIENCE);
        polledAtNanos = System.nanoTime();
        for (TopicPartition id : records.partitions()) {
            Partition partition = requireNonNull(partitions.get(id));
            records.records(id).stream()
                    .filter(record -> record.offset() < partition.endOffset)
                    .forEach(partition::hold);
        }
    }

    private boolean isAtEnd(TopicPartition id, Partition partition) {
        return intake.isReplay() && consumer.position(id) >= partition.endOffset;
    }

    private void commit() {
        boolean due = System.nanoTime() - committedAtNanos >= COMMIT_GAP_NANOS
                || partitions.values().stream().anyMatch(Partition::isWindowHalfFull);
        if (!due || !lastCommit.isDone()) {
            return;
        }
        findStarts();
        List<Runnable> onCommitted = new ArrayList<>();
        Map<TopicPartition, OffsetAndMetadata> offsets = uncommitted(partitions, onCommitted);
        committedAtNanos = System.nanoTime();
        if (offsets.isEmpty()) {
            return;
        }
        CompletableFuture<Object> answered = new CompletableFuture<>();
        consumer.commitAsync(offsets, (unused, failure) -> {
            answered.complete(offsets);
            if (failure == null) {
                onCommitted.forEach(Runnable::run);
            } else if (!(failure instanceof RebalanceInProgressException)) {
                faults.report(failure);
            }
        });
        lastCommit = answered;
    }

    /** Unless its start is committed, a partition's next owner may be told to skip to the end. */
    private void findStarts() {
        try {
            partitions.forEach((id, partition) -> {
                if (!partition.hasStart()) {
                    partition.startAt(consumer.position(id, POSITION_TIMEOUT));
                }
            });
        } catch (org.apache.kafka.common.errors.TimeoutException notKnownYet) {
            // The next commit asks again.
        }
    }

    private static Map<TopicPartition, OffsetAndMetadata> uncommitted(
            Map<TopicPartition, Partition> of, List<Runnable> onCommitted) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        of.forEach((id, partition) -> {
            Partition.Position position = partition.uncommitted();
            if (position != null) {
                offsets.put(id, position.offset());
                onCommitted.add(() -> partition.onCommitted(position));
            }
        });
        return offsets;
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> assigned) {
        assigned.forEach(id ->
                partitions.put(id, new Partition((long) WINDOW_IN_BUFFERS * intake.bufferRecords(), deadLetters)));
        consumer.pause(assigned);
        joined = true;
        LoggerFactory.getLogger(KafkaSource.class).info("Consuming {}", partitions.keySet());
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> revoked) {
        Map<TopicPartition, OffsetAndMetadata> offsets = uncommitted(giveUp(revoked), new ArrayList<>());
        try {
            if (!offsets.isEmpty()) {
                consumer.commitSync(offsets, LAST_COMMIT_TIMEOUT);
            }
        } catch (KafkaException e) {
            // The next owner repeats what was done since the last commit.
            faults.report(e);
        }
    }

    /** They may have a new owner, whose offsets must not be overwritten. */
    @Override
    public void onPartitionsLost(Collection<TopicPartition> lost) {
        giveUp(lost);
    }

    private Map<TopicPartition, Partition> giveUp(Collection<TopicPartition> ids) {
        Map<TopicPartition, Partition> gone = new HashMap<>(partitions);
        gone.keySet().retainAll(Set.copyOf(ids));
        partitions.keySet().removeAll(gone.keySet());
        intake.handBack(Partition.receiptsOf(gone.values()));
        return gone;
    }

    @Override
    public void close() {
        try (consumer) {
            onPartitionsRevoked(partitions.keySet());
        } finally {
            deadLetters.close();
        }
    }
}
