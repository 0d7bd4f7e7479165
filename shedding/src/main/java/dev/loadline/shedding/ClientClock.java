package dev.loadline.shedding;

import dev.loadline.core.Time;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Times a {@link ClientWait}, but only while there is an adaptive limit. Otherwise slots are free, or a promise. */
final class ClientClock implements ClientWait {
    /** A request may wait for about one service time, within these bounds. */
    private static final long LEAST_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private static final long MOST_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final Passage passage;
    private final Stages stages;
    private long waitedNanos;
    private long sinceNanos;
    private Time.@Nullable Timer alarm;

    ClientClock(Passage passage, Stages stages) {
        this.passage = passage;
        this.stages = stages;
    }

    @Override
    public void begin() {
        if (alarm == null && stages.limiter().isAdapting() && passage.isInSlot()) {
            sinceNanos = stages.time().nanos();
            long allowedNanos =
                    Math.max(LEAST_NANOS, Math.min(MOST_NANOS, stages.limiter().meanNanos()));
            alarm = stages.alarms().set(sinceNanos + allowedNanos - waitedNanos, passage::stepAside);
        }
    }

    @Override
    public void end() {
        if (alarm != null) {
            alarm.cancel();
            alarm = null;
            waitedNanos += stages.time().nanos() - sinceNanos;
        }
    }

    @Override
    public void onUploaded() {
        end();
        passage.stepBack();
    }
}
