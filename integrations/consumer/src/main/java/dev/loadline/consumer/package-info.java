/** Takes from a broker only what the handler can do, and loses nothing. Start at {@link dev.loadline.consumer.LoadlineConsumer}. */
@NullMarked
package dev.loadline.consumer;

import org.jspecify.annotations.NullMarked;
