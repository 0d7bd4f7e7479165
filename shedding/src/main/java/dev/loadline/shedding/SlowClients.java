package dev.loadline.shedding;

import dev.loadline.core.Time;
import dev.loadline.limiter.Limiter;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Finds the requests that wait for their clients, by looking at them twice in each service time. Timing each read and
 * write instead would cost more than most of them do. It looks only while there is an adaptive limit: otherwise slots
 * are free, or a promise. Thread-safe.
 */
final class SlowClients {
    private static final long LEAST_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long MOST_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** Any read or write may be caught once. */
    private static final int TELLING_SIGHTINGS = 2;

    private final Limiter limiter;
    private final Time time;

    /** Bounded by the limit, and by what ends or reads between two looks. */
    private final Queue<Body> bodies = new ConcurrentLinkedQueue<>();

    private final AtomicBoolean looking = new AtomicBoolean();

    SlowClients(Limiter limiter, Time time) {
        this.limiter = limiter;
        this.time = time;
    }

    ClientWait watch(Passage passage) {
        return new Body(passage);
    }

    private void lookLater() {
        if (!looking.get() && looking.compareAndSet(false, true)) {
            time.schedule(Math.max(LEAST_GAP_NANOS, Math.min(MOST_GAP_NANOS, limiter.meanNanos() / 2)), this::look);
        }
    }

    private void look() {
        bodies.removeIf(body -> !body.look());
        looking.set(false);
        if (!bodies.isEmpty()) {
            lookLater();
        }
    }

    private enum Phase {
        BUSY,
        WAITING,
        /** Busy after a read, which may have been the last that the handler asks for. */
        READ,
        UPLOADED
    }

    @SuppressWarnings("serial") // Never serialized.
    private final class Body extends AtomicReference<Phase> implements ClientWait {
        private final Passage passage;
        private final AtomicBoolean listed = new AtomicBoolean();
        private int sightings;

        Body(Passage passage) {
            this.passage = passage;
        }

        private boolean matters() {
            return limiter.isAdapting() && passage.isInSlot();
        }

        @Override
        public void begin() {
            lazySet(Phase.WAITING);
            list();
        }

        private boolean needsLook() {
            return matters() || (passage.isAside() && get() == Phase.READ);
        }

        private void list() {
            if (!listed.get() && needsLook() && listed.compareAndSet(false, true)) {
                bodies.add(this);
                lookLater();
            }
        }

        @Override
        public void onRead() {
            if (getPlain() == Phase.WAITING) {
                lazySet(Phase.READ);
                list();
            }
        }

        @Override
        public void end() {
            if (getPlain() == Phase.WAITING) {
                lazySet(Phase.BUSY);
            }
        }

        @Override
        public void onUploaded() {
            set(Phase.UPLOADED);
            passage.stepBack();
        }

        /** Returns whether it is worth another look. */
        boolean look() {
            Phase phase = get();
            if (phase == Phase.READ) {
                passage.stepBack();
            } else if (phase == Phase.WAITING && matters() && ++sightings >= TELLING_SIGHTINGS) {
                passage.stepAside();
                if (get() == Phase.UPLOADED) {
                    passage.stepBack();
                }
            }
            // In this order, so that a read that ends meanwhile is not missed.
            listed.set(false);
            return needsLook() && listed.compareAndSet(false, true);
        }
    }
}
