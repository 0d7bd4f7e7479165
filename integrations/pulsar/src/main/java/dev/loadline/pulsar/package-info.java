/** The consumer, on Pulsar. Start at {@link dev.loadline.pulsar.PulsarSource}. */
@NullMarked
package dev.loadline.pulsar;

import org.jspecify.annotations.NullMarked;
