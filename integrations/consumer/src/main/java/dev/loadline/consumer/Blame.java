package dev.loadline.consumer;

import dev.loadline.core.Time;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tells a poison message from a downstream in trouble. Counting attempts cannot, since in an outage every message uses
 * them up. So a failure is held against a message only if a witness, a call that began after it, has succeeded. And
 * the more often healthy messages fail too, the more such failures it takes. Not thread-safe.
 */
final class Blame {
    /** The accepted chance of taking a healthy message for poison. */
    private static final double DOUBT = 1e-8;

    private static final int MEMORY_CALLS = 256;

    /** What a failure weighs when it looked like an outage. It may also have been two poison messages in a quiet hour. */
    private static final double IN_COMPANY = 0.25;

    private static final long OUTAGE_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final int leastFailures;
    private final Time time;
    private long calls;
    private long successes;
    private @Nullable Spell spell;

    /** The share of recent successes that had a failure held against them. */
    private double flakiness;

    /** From a failure until its witness. */
    private final class Spell {
        final long afterCall = calls;
        final long startNanos = time.nanos();

        int firstFailures;
        int messages;

        /** Of calls that were already under way. */
        int successes;

        boolean breakerOpened;

        boolean looksLikeOutage() {
            return breakerOpened || firstFailures > 1 + successes / 2;
        }
    }

    /** One message's failures. */
    static final class Trail {
        int failures;
        private double witnessed;
        private int unwitnessed;
        private @Nullable Spell spell;
    }

    Blame(int leastFailures, Time time) {
        this.leastFailures = leastFailures;
        this.time = time;
    }

    /** Numbers a call as it begins. */
    long onStart() {
        return ++calls;
    }

    /** Returns whether this ends what may have been an outage. */
    boolean onSuccess(Trail trail, long call) {
        Spell before = spell;
        if (before != null && call > before.afterCall) {
            spell = null;
        } else if (before != null) {
            before.successes++;
        }
        findWitness(trail);
        flakiness += ((trail.witnessed >= 1 ? 1 : 0) - flakiness) / (double) Math.min(++successes, MEMORY_CALLS);
        return before != null
                && spell == null
                && (before.looksLikeOutage() || before.successes == 0)
                && time.nanos() - before.startNanos > OUTAGE_NANOS;
    }

    /** @param reached false if the message never got to the downstream, and so cannot be the cause */
    void onFailure(Trail trail, boolean reached, boolean breakerClosed) {
        findWitness(trail);
        if (spell == null) {
            spell = new Spell();
        }
        spell.messages += trail.spell == spell ? 0 : 1;
        trail.spell = spell;
        spell.firstFailures += trail.failures++ == 0 ? 1 : 0;
        spell.breakerOpened |= !breakerClosed;
        trail.unwitnessed += reached ? 1 : 0;
    }

    /** No further witness may come, if the topic falls silent or the buffer is full. So later failures can do without. */
    boolean isPoison(Trail trail, boolean breakerClosed) {
        findWitness(trail);
        double needed = Math.max(leastFailures, Math.log(DOUBT) / Math.log(Math.min(0.5, flakiness)));
        // Where healthy messages fail too, a crowd of earlier failures need not be a crowd of poison.
        boolean outage =
                spell != null && (spell.looksLikeOutage() || (needed > leastFailures && spell.messages > 2 * needed));
        int unwitnessed = !breakerClosed || trail.witnessed < (outage ? 2 : 1)
                ? 0
                : outage ? Math.min(trail.unwitnessed, leastFailures - 1) : trail.unwitnessed;
        return trail.witnessed + unwitnessed >= needed;
    }

    private void findWitness(Trail trail) {
        if (trail.unwitnessed > 0 && trail.spell != null && trail.spell != spell) {
            trail.witnessed += trail.spell.looksLikeOutage() ? IN_COMPANY : 1;
            trail.unwitnessed = 0;
        }
    }
}
