package dev.loadline.consumer;

import dev.loadline.core.Time;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A message from its arrival until it is settled. All but the cancelling is guarded by the {@link Dispatcher}'s lock. */
final class Job {
    final Message message;
    final Source.Receipt receipt;
    final long size;

    /** Jobs with equal keys run in turn. Null for one that waits for no other. */
    final @Nullable Key key;

    final Blame.Trail trail = new Blame.Trail();

    int attempts;
    int refusals;

    /** It is running, or on its way to the dead-letter topic, and so will report its own end. */
    boolean active;

    /** It is being handed back, so nothing more is started for it. */
    volatile boolean withdrawn;

    /** It may be another consumer's by now, so it must not be acknowledged. */
    boolean abandoned;

    /** It is backing off after a failure. */
    boolean awaitsRetry;

    /** What happens when the timer rings. */
    @Nullable
    Runnable nextStep;

    Time.@Nullable Timer timer;

    private @Nullable Runnable canceller;
    private boolean cancelled;

    record Key(String topic, ByteBuffer bytes) {}

    Job(Message message, Source.Receipt receipt, boolean ordered) {
        this.message = message;
        this.receipt = receipt;
        this.size = message.size();
        this.key = ordered && message.key() != null ? new Key(message.topic(), ByteBuffer.wrap(message.key())) : null;
    }

    /** Returns the step that it was waiting to take, if any. */
    @Nullable
    Runnable stopWaiting() {
        Runnable step = nextStep;
        nextStep = null;
        if (timer != null) {
            timer.cancel();
        }
        return step;
    }

    /** Says how to stop the attempt under way. Once this has returned, no earlier action runs. */
    void onCancel(@Nullable Runnable action) {
        synchronized (this) {
            canceller = action;
            if (cancelled) {
                cancel();
            }
        }
    }

    void cancel() {
        synchronized (this) {
            cancelled = true;
            if (canceller != null) {
                canceller.run();
            }
        }
    }
}
