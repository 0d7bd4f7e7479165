package dev.loadline.routing;

import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Causes;
import dev.loadline.retry.Breaker;
import dev.loadline.retry.CallerListener;
import dev.loadline.retry.Replicas;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** What one client has seen of one server. Thread-safe; where updates race, either result will do. */
final class Replica {
    private static final long AFTER_SHEDDING_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long AFTER_NO_CONNECTION_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final int SILENT_CALLS = 3;
    private static final int SILENT_LATENCIES = 8;
    private static final long LEAST_SILENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LEAST_TRIAL_GAP_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long MOST_TRIAL_GAP_NANOS = TimeUnit.SECONDS.toNanos(5);

    final String address;
    private final Time time;
    private final Breaker breaker;
    private final AtomicInteger inFlight = new AtomicInteger();

    /** Calls sent since it last answered. A frozen server fails none of them until their time is up. */
    private final AtomicInteger unanswered = new AtomicInteger();

    private volatile long silentSinceNanos;
    private volatile long sentAtNanos;
    private volatile long usualNanos;
    private volatile boolean shunned;
    private volatile long shunnedUntilNanos;

    Replica(String address, Time time) {
        this.address = address;
        this.time = time;
        this.breaker = Breaker.create(address, time);
    }

    int inFlight() {
        return inFlight.get();
    }

    /** Reads the clock only if there is a doubt. */
    boolean isWell() {
        if (!shunned && unanswered.get() < SILENT_CALLS) {
            return true;
        }
        long nowNanos = time.nanos();
        long silentNanos = nowNanos - silentSinceNanos;
        boolean silent = unanswered.get() >= SILENT_CALLS
                && silentNanos
                        > (usualNanos == 0
                                ? LEAST_TRIAL_GAP_NANOS
                                : Math.max(LEAST_SILENCE_NANOS, SILENT_LATENCIES * usualNanos))
                && nowNanos - sentAtNanos
                        < Math.min(MOST_TRIAL_GAP_NANOS, Math.max(LEAST_TRIAL_GAP_NANOS, silentNanos / 2));
        return !silent && !(shunned && shunnedUntilNanos - nowNanos > 0);
    }

    /** Null if the breaker is open. */
    Replicas.@Nullable Pick tryPick(boolean hasAlternative) {
        if (!(breaker.tryAcquire(RequestContext.NONE) instanceof Permit permit)) {
            shun(AFTER_SHEDDING_NANOS);
            return null;
        }
        long startNanos = time.nanos();
        sentAtNanos = startNanos;
        if (unanswered.get() == 0) {
            silentSinceNanos = startNanos;
        }
        unanswered.incrementAndGet();
        inFlight.incrementAndGet();
        return new Replicas.Pick() {
            @Override
            public String address() {
                return address;
            }

            @Override
            public boolean hasAlternative() {
                return hasAlternative;
            }

            @Override
            public void end(CallerListener.Result result, @Nullable Throwable failure) {
                inFlight.decrementAndGet();
                permit.release(onEnd(result, failure, time.nanos() - startNanos));
            }
        };
    }

    private Outcome onEnd(CallerListener.Result result, @Nullable Throwable failure, long nanos) {
        switch (result) {
            case ANSWERED -> {
                unanswered.set(0);
                usualNanos = usualNanos == 0 ? nanos : usualNanos + (nanos - usualNanos) / 16;
                if (shunned && shunnedUntilNanos - time.nanos() <= 0) {
                    shunned = false;
                }
                return Outcome.SUCCESS;
            }
            case SHED -> {
                unanswered.set(0);
                shun(AFTER_SHEDDING_NANOS);
                return Outcome.IGNORED;
            }
            case FAILED -> {
                unanswered.set(0);
                if (failure != null && Causes.isFailureToConnect(failure)) {
                    shun(AFTER_NO_CONNECTION_NANOS);
                }
                return Outcome.FAILED;
            }
            case REFUSED -> {
                unanswered.set(0);
                return Outcome.IGNORED;
            }
            default -> {
                return result == CallerListener.Result.TIMED_OUT ? Outcome.TIMED_OUT : Outcome.IGNORED;
            }
        }
    }

    private void shun(long nanos) {
        shunnedUntilNanos = time.nanos() + nanos;
        shunned = true;
    }
}
