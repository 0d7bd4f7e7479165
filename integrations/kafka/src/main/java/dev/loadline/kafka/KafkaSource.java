package dev.loadline.kafka;

import dev.loadline.consumer.Source;
import dev.loadline.core.internal.Checks;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.TopicPartition;

/**
 * Kafka topics, for {@link dev.loadline.consumer.LoadlineConsumer#from}. Each message's {@code original()} is a {@code
 * ConsumerRecord<byte[], byte[]>}. Thread-safe.
 */
public final class KafkaSource implements Source {
    private static final Pattern TOPIC = Pattern.compile("[\\w.-]{1,249}");

    private final Map<String, Object> properties;
    private final List<String> topics;
    private final String group;
    private final Set<TopicPartition> paused = ConcurrentHashMap.newKeySet();
    private volatile String deadLetterTopic;

    private KafkaSource(Map<String, Object> properties, List<String> topics, String group) {
        this.properties = properties;
        this.topics = topics;
        this.group = group;
        this.deadLetterTopic = group.replaceAll("[^\\w.-]", "_") + ".dead-letters";
    }

    /**
     * Takes a Kafka consumer's properties, with {@code group.id}. Deserializers are not
     * used, so that a record that cannot be read can still be dead-lettered.
     */
    public static KafkaSource of(Map<?, ?> properties, String... topics) {
        Map<String, Object> all = new HashMap<>();
        // Kafka's default would skip whatever was published before the group's first start.
        all.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        properties.forEach((key, value) -> all.put(key.toString(), value));
        Object autoCommit = all.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        Checks.require(
                !String.valueOf(autoCommit).strip().equalsIgnoreCase("true"),
                "enable.auto.commit=true would commit records that are still being handled; leave it out");
        String group =
                all.getOrDefault(ConsumerConfig.GROUP_ID_CONFIG, "").toString().strip();
        Checks.require(!group.isEmpty(), "the properties need a group.id");
        Checks.require(topics.length > 0, "name at least one topic");
        return new KafkaSource(all, Stream.of(topics).map(KafkaSource::checked).toList(), group);
    }

    private static String checked(String topic) {
        Checks.require(
                TOPIC.matcher(topic).matches(),
                "a topic's name has up to 249 ASCII letters, digits, '.', '_' or '-', got '" + topic + "'");
        return topic;
    }

    /** By default {@code GROUP.dead-letters}. Do not share one between groups, since a replay takes all of it. */
    public KafkaSource deadLetterTopic(String topic) {
        deadLetterTopic = checked(topic);
        return this;
    }

    /** Takes no more from this partition until {@link #resume}, whatever the load and through rebalances. */
    public void pause(TopicPartition partition) {
        paused.add(partition);
    }

    public void resume(TopicPartition partition) {
        paused.remove(partition);
    }

    @Override
    public String name() {
        return group;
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
        Map<String, Object> own = new HashMap<>(properties);
        if (intake.isReplay()) {
            own.put(ConsumerConfig.GROUP_ID_CONFIG, group + ".replay");
            own.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
            own.remove(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
            own.remove(ConsumerConfig.CLIENT_ID_CONFIG);
        }
        return new KafkaSubscription(own, topics, new DeadLetterTopic(properties, deadLetterTopic), paused, intake);
    }
}
