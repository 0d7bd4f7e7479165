package dev.loadline.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.consumer.Broker;
import dev.loadline.consumer.Source;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.test.KafkaClusterTestKit;
import org.apache.kafka.common.test.TestKitNodes;

/** One node in KRaft mode. */
final class KafkaBroker implements Broker {
    final Admin admin;
    private final KafkaClusterTestKit cluster;

    public static final class KafkaClient implements Client {
        @Override
        public Source source(String address, String topic) {
            return KafkaSource.of(
                    Map.of(
                            "bootstrap.servers",
                            address,
                            "group.id",
                            topic,
                            "session.timeout.ms",
                            6000,
                            "heartbeat.interval.ms",
                            500),
                    topic);
        }
    }

    KafkaBroker() throws Exception {
        cluster = new KafkaClusterTestKit.Builder(new TestKitNodes.Builder()
                        .setCombined(true)
                        .setNumBrokerNodes(1)
                        .setNumControllerNodes(1)
                        .build())
                .setConfigProp("offsets.topic.replication.factor", "1")
                .setConfigProp("offsets.topic.num.partitions", "1")
                .setConfigProp("group.initial.rebalance.delay.ms", "0")
                .setConfigProp("group.consumer.min.heartbeat.interval.ms", "200")
                .setConfigProp("group.consumer.heartbeat.interval.ms", "200")
                .build();
        cluster.format();
        cluster.startup();
        cluster.waitForReadyBrokers();
        admin = cluster.admin();
    }

    @Override
    public Client client() {
        return new KafkaClient();
    }

    @Override
    public String address() {
        return cluster.bootstrapServers();
    }

    @Override
    public void create(String topic, int partitions) throws Exception {
        admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1)))
                .all()
                .get();
        // A producer that meets a partition without a leader may get its sequence numbers out of order.
        try (KafkaConsumer<String, String> consumer = consumer(topic)) {
            consumer.endOffsets(IntStream.range(0, partitions)
                    .mapToObj(i -> new TopicPartition(topic, i))
                    .toList());
        }
    }

    KafkaProducer<String, String> producer() {
        return new KafkaProducer<>(
                Map.of("bootstrap.servers", address()), new StringSerializer(), new StringSerializer());
    }

    @Override
    public void publish(String topic, int count, IntFunction<String> key, IntFunction<String> value) throws Exception {
        try (KafkaProducer<String, String> producer = producer()) {
            Future<?> last = null;
            for (int number = 0; number < count; number++) {
                ProducerRecord<String, String> record =
                        new ProducerRecord<>(topic, key.apply(number), value.apply(number));
                record.headers().add("number", Integer.toString(number).getBytes(UTF_8));
                last = producer.send(record);
            }
            last.get();
        }
    }

    private KafkaConsumer<String, String> consumer(String group) {
        return new KafkaConsumer<>(
                Map.of("bootstrap.servers", address(), "group.id", group, "auto.offset.reset", "earliest"),
                new StringDeserializer(),
                new StringDeserializer());
    }

    private static List<TopicPartition> partitions(KafkaConsumer<?, ?> consumer, String topic) {
        return consumer.partitionsFor(topic).stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .toList();
    }

    long committed(String topic, int partition) throws Exception {
        var offset = admin.listConsumerGroupOffsets(topic)
                .partitionsToOffsetAndMetadata()
                .get()
                .get(new TopicPartition(topic, partition));
        return offset == null ? 0 : offset.offset();
    }

    @Override
    public long unacknowledged(String topic) throws Exception {
        try (KafkaConsumer<String, String> consumer = consumer("observer")) {
            long lag = 0;
            for (var end : consumer.endOffsets(partitions(consumer, topic)).entrySet()) {
                lag += end.getValue() - committed(topic, end.getKey().partition());
            }
            return lag;
        }
    }

    @Override
    public List<Map<String, String>> deadLetters(String topic) {
        List<Map<String, String>> letters = new ArrayList<>();
        try (KafkaConsumer<String, String> consumer = consumer("observer")) {
            consumer.assign(partitions(consumer, topic + ".dead-letters"));
            consumer.seekToBeginning(List.of());
            long total = consumer.endOffsets(consumer.assignment()).values().stream()
                    .mapToLong(end -> end)
                    .sum();
            while (letters.size() < total) {
                consumer.poll(Duration.ofSeconds(1))
                        .forEach(record ->
                                letters.add(Stream.of(record.headers().toArray())
                                        .collect(Collectors.toMap(
                                                header -> header.key(), header -> new String(header.value(), UTF_8)))));
            }
        }
        return letters;
    }

    @Override
    public void pollPlainly(String topic, BooleanSupplier handler) {
        try (KafkaConsumer<String, String> consumer = consumer(topic)) {
            consumer.subscribe(List.of(topic));
            while (true) {
                for (ConsumerRecord<String, String> unused : consumer.poll(Duration.ofSeconds(1))) {
                    if (!handler.getAsBoolean()) {
                        return;
                    }
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        admin.close();
        try {
            cluster.close();
        } catch (Exception e) {
            throw new IOException(e);
        }
    }
}
