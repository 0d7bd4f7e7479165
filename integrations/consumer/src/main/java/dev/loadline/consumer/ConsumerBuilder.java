package dev.loadline.consumer;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Time;
import dev.loadline.core.internal.Checks;
import dev.loadline.limiter.Limit;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** A consumer's settings. Only the handler is needed. Bad values throw {@link IllegalArgumentException}. */
public final class ConsumerBuilder {
    final Source source;

    @Nullable
    MessageHandler blocking;

    MessageHandler.@Nullable Async async;
    boolean ordered = true;
    int bufferRecords = 1000;
    long bufferBytes = 32L << 20;
    int maxConcurrency = Limit.NONE;
    int attempts = 3;
    Duration timeout = Duration.ofMinutes(5);

    @Nullable
    Duration maxAge;

    Time time = Time.system();
    DoubleSupplier random = () -> ThreadLocalRandom.current().nextDouble();

    ConsumerBuilder(Source source) {
        this.source = requireNonNull(source);
    }

    private ConsumerBuilder(ConsumerBuilder from) {
        source = from.source;
        blocking = from.blocking;
        async = from.async;
        ordered = from.ordered;
        bufferRecords = from.bufferRecords;
        bufferBytes = from.bufferBytes;
        maxConcurrency = from.maxConcurrency;
        attempts = from.attempts;
        timeout = from.timeout;
        maxAge = from.maxAge;
    }

    public ConsumerBuilder handler(MessageHandler handler) {
        blocking = requireNonNull(handler);
        async = null;
        return this;
    }

    public ConsumerBuilder asyncHandler(MessageHandler.Async handler) {
        async = requireNonNull(handler);
        blocking = null;
        return this;
    }

    /** Lets messages with the same key run side by side. Those without a key always may. */
    public ConsumerBuilder unordered() {
        ordered = false;
        return this;
    }

    /** Fetching stops while this many messages or bytes are pending. By default 1,000 and 32 MiB. */
    public ConsumerBuilder buffer(int records, long bytes) {
        Checks.require(bytes >= 1, "the buffer's bytes must be at least 1, got " + bytes);
        bufferRecords = Checks.atLeast("the buffer's records", 1, records);
        bufferBytes = bytes;
        return this;
    }

    /** Bounds the adaptive limit. */
    public ConsumerBuilder maxConcurrency(int calls) {
        maxConcurrency = Checks.atLeast("maxConcurrency", 1, calls);
        return this;
    }

    /** The fewest failures after which a message may be taken for poison. By default 3. */
    public ConsumerBuilder attempts(int attempts) {
        this.attempts = Checks.atLeast("attempts", 1, attempts);
        return this;
    }

    /** When an attempt is interrupted or cancelled, and counts as failed. It is the handler's deadline. By default 5 minutes. */
    public ConsumerBuilder timeout(Duration timeout) {
        this.timeout = Checks.positive("timeout", timeout);
        return this;
    }

    /** A message that was published longer ago when its turn comes goes to the dead-letter topic instead. */
    public ConsumerBuilder maxAge(Duration age) {
        maxAge = Checks.positive("maxAge", age);
        return this;
    }

    /** Subscribes, and consumes in the background until closed. That keeps the JVM alive. */
    public LoadlineConsumer start() {
        return launch(false);
    }

    /**
     * Gives the handler what is in the dead-letter topic now, whatever its age, and returns when that is done. What
     * fails again goes back there, for the next replay.
     *
     * @throws IllegalStateException if the broker keeps refusing
     */
    public Audit replay() throws InterruptedException {
        try (LoadlineConsumer replay = launch(true)) {
            return replay.awaitReplay();
        }
    }

    private LoadlineConsumer launch(boolean replay) {
        Checks.require(blocking != null || async != null, "a consumer needs a handler or an asyncHandler");
        Checks.require(
                !source.topics().contains(source.deadLetterTopic()),
                "a consumer cannot subscribe to its own dead-letter topic; use replay()");
        return new LoadlineConsumer(new ConsumerBuilder(this), replay);
    }
}
