package dev.loadline.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loadline.consumer.Audit;
import dev.loadline.consumer.Broker;
import dev.loadline.consumer.BrokerContract;
import dev.loadline.consumer.LoadlineConsumer;
import dev.loadline.consumer.Source;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaTest extends BrokerContract {
    private static KafkaBroker broker;

    @BeforeAll
    static void start() throws Exception {
        broker = new KafkaBroker();
    }

    @AfterAll
    static void stop() throws Exception {
        broker.close();
    }

    @Override
    protected Broker broker() {
        return broker;
    }

    @Override
    protected int window(int bufferRecords, int partitions) {
        return 10 * bufferRecords * partitions;
    }

    private static KafkaSource source(String topic, String protocol, Map<String, Object> extra) {
        Map<String, Object> properties = new HashMap<>(extra);
        properties.putAll(Map.of("bootstrap.servers", broker.address(), "group.id", topic, "group.protocol", protocol));
        return KafkaSource.of(properties, topic);
    }

    private static KafkaSource source(String topic, String protocol) {
        return source(topic, protocol, Map.of("max.poll.interval.ms", 3000, "metadata.max.age.ms", 200));
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void theCommitWaitsForTheSlowestAndTheWindowBoundsWhatPassesIt(String protocol) throws Exception {
        String topic = "gap-" + protocol;
        broker.create(topic, 1);
        broker.publish(topic, 1000, number -> null, number -> "" + number);
        CompletableFuture<Void> eleven = new CompletableFuture<>();
        try (LoadlineConsumer consumer = LoadlineConsumer.from(source(topic, protocol))
                .buffer(10, 1 << 20)
                .asyncHandler(message -> message.text().equals("11") ? eleven : CompletableFuture.completedFuture(null))
                .start()) {
            await().during(Duration.ofSeconds(1))
                    .until(() ->
                            broker.committed(topic, 0) == 11 && consumer.audit().received() == 111);
            eleven.complete(null);
            await().until(() -> broker.committed(topic, 0) == 1000);
        }
    }

    @Test
    void aBlockedDownstreamCostsNoPartitionAndFillsNoMoreThanTheBuffer() throws Exception {
        broker.create("blocked", 2);
        broker.publish("blocked", 2000, number -> "key" + number % 2, number -> "");
        CountDownLatch unblocked = new CountDownLatch(1);
        try (LoadlineConsumer consumer = LoadlineConsumer.from(source("blocked", "classic"))
                .buffer(50, 1 << 20)
                .handler(message -> unblocked.await())
                .start()) {
            await().during(Duration.ofSeconds(9)).until(() -> consumer.audit().received() == 50);
            unblocked.countDown();
            await().until(() -> broker.unacknowledged("blocked") == 0);
            assertThat(consumer.audit()).returns(2000L, Audit::received).returns(0L, Audit::handedBack);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aNewPartitionIsPausedTooAndTheApplicationsPauseOutlastsOurs(String protocol) throws Exception {
        String topic = "paused-" + protocol;
        broker.create(topic, 3);
        KafkaSource source = source(topic, protocol);
        source.pause(new TopicPartition(topic, 0));
        AtomicBoolean overloaded = new AtomicBoolean(true);
        Set<String> handled = ConcurrentHashMap.newKeySet();
        try (KafkaProducer<String, String> producer = broker.producer();
                LoadlineConsumer consumer = LoadlineConsumer.from(source)
                        .buffer(1, 1 << 20)
                        .handler(message -> {
                            if (overloaded.get()) {
                                throw new RejectedException(new Rejection(Reason.THROTTLED));
                            }
                            handled.add(message.id());
                        })
                        .start()) {
            for (int partition = 0; partition < 3; partition++) {
                producer.send(new ProducerRecord<>(topic, partition, null, "")).get();
            }
            await().until(() -> consumer.audit().retries() > 0);
            broker.admin
                    .createPartitions(Map.of(topic, NewPartitions.increaseTo(4)))
                    .all()
                    .get();
            producer.send(new ProducerRecord<>(topic, 3, null, "")).get();
            await().until(() ->
                    broker.admin.describeConsumerGroups(List.of(topic)).all().get().get(topic).members().stream()
                            .anyMatch(member ->
                                    member.assignment().topicPartitions().size() == 4));
            await().during(Duration.ofMillis(500)).until(() -> consumer.audit().pending() <= 1);

            overloaded.set(false);
            await().during(Duration.ofMillis(500)).until(() -> handled.equals(Set.of("1@0", "2@0", "3@0")));
            source.resume(new TopicPartition(topic, 0));
            await().until(() -> broker.unacknowledged(topic) == 0);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aMissingTopicIsAFaultUntilItExists(String protocol) throws Exception {
        String topic = "missing-" + protocol;
        Source source = source(topic, protocol, Map.of("metadata.max.age.ms", 200, "allow.auto.create.topics", false));
        try (LoadlineConsumer consumer =
                LoadlineConsumer.from(source).handler(message -> {}).start()) {
            await().until(() -> consumer.audit().state() == Audit.State.BROKER_FAULT);
            broker.create(topic, 1);
            broker.publish(topic, 3, number -> null, number -> "");
            await().until(() -> consumer.audit().done() == 3 && consumer.audit().state() == Audit.State.RUNNING);
        }
    }

    @Test
    void settingsThatWouldLoseRecordsAreRefused() {
        assertThatThrownBy(() -> KafkaSource.of(Map.of("group.id", "g", "enable.auto.commit", "TRUE "), "t"))
                .hasMessageContaining("enable.auto.commit");
        assertThatThrownBy(() -> KafkaSource.of(new Properties(), "t")).hasMessageContaining("group.id");
        assertThatThrownBy(() -> KafkaSource.of(Map.of("group.id", "g"), "a,b")).hasMessageContaining("'a,b'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aNewGroupThatStartsAtTheEndKeepsWhatItCouldNotHandle(String protocol) throws Exception {
        String topic = "latest-" + protocol;
        broker.create(topic, 1);
        broker.publish(topic, 5, number -> null, number -> "before");
        Source source = source(topic, protocol, Map.of("auto.offset.reset", "latest"));
        try (LoadlineConsumer down = LoadlineConsumer.from(source)
                .handler(message -> {
                    throw new IOException();
                })
                .start()) {
            await().until(() -> broker.committed(topic, 0) == 5);
            broker.publish(topic, 3, number -> null, number -> "after");
            await().until(() -> down.audit().failing() == 3);
        }
        try (LoadlineConsumer up =
                LoadlineConsumer.from(source).handler(message -> {}).start()) {
            await().until(() -> up.audit().done() == 3);
        }
    }
}
