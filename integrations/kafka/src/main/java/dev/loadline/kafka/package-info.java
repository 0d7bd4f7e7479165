/** The consumer, on Kafka. Start at {@link dev.loadline.kafka.KafkaSource}. */
@NullMarked
package dev.loadline.kafka;

import org.jspecify.annotations.NullMarked;
