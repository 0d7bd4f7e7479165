package dev.loadline.consumer;

import dev.loadline.core.RejectedException;
import java.util.concurrent.CompletionStage;

/**
 * Does one message's work, on a thread of its own, beside other messages. It may see a message more than once.
 *
 * <p>Throw {@link PoisonException} for a message that can never succeed, and {@link RejectedException} to slow the
 * consumer down. After any other exception the message is retried.
 */
@FunctionalInterface
public interface MessageHandler {
    void handle(Message message) throws Exception;

    /** The same for work that starts without blocking. The message is done when the stage completes. */
    @FunctionalInterface
    interface Async {
        CompletionStage<?> handle(Message message);
    }
}
