package dev.loadline.limiter;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Finds the knee, where more concurrency stops buying throughput, and then follows it. Each round holds one limit and
 * measures the calls admitted under it. A trial round is compared with the anchor, an earlier round at another level.
 */
final class Search {
    private static final int LEAST_ROUND_CALLS = 16;

    /** Shorter rounds would measure the scheduler's moods. */
    private static final long LEAST_ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private static final double HEADROOM = 1.1;
    private static final double LONGEST_STEP = 2;
    private static final int MOST_ROUNDS_BETWEEN_PROBES = 16;

    private enum Phase {
        /** Admission is held back while the calls that raised the suspicion end. They are the first anchor. */
        SUSPECT,
        TRIAL,
        /** The knee is known. Rounds add to the anchor, until it is time for a probe. */
        HOLD
    }

    private final int min;
    private final int max;
    private final Cohort cohort;
    private final Watch watch;

    private Phase phase = Phase.SUSPECT;
    private int limit;
    private String reason = "";
    private boolean proven;
    private Measurement anchor = new Measurement();
    private Measurement round = new Measurement();
    private long roundStartNanos;
    private double judgedCalls;

    /** Where to settle if the trial shows nothing better; zero until there is such a place. */
    private double fallback;

    /** The anchor is known to be at or above the knee. */
    private boolean descending;

    private int held;
    private int heldRounds;
    private int roundsBetweenProbes;
    private boolean probeUp = true;

    Search(int min, int max, Cohort cohort, Watch watch, int inFlight, String suspicion) {
        this.min = min;
        this.max = max;
        this.cohort = cohort;
        this.watch = watch;
        Measurement usual = watch.usual();
        set(usual.count() == 0 ? inFlight : Math.min(inFlight, 1.5 * usual.concurrency()), suspicion);
    }

    int limit() {
        return limit;
    }

    String reason() {
        return reason;
    }

    boolean isProven() {
        return proven;
    }

    /** If latency turned out not to follow concurrency, the service has changed, and this is how it is now. */
    @Nullable
    Measurement newUsual() {
        return !proven && fallback > 0 && anchor.count() > 0 ? anchor : null;
    }

    void onStart(Call call) {
        if (phase != Phase.SUSPECT) {
            cohort.add(call);
        }
    }

    /** Calls that never end must not wedge the gate. A trickle gets past them, and shows when the service is back. */
    void letOneThrough(int inFlight) {
        set(inFlight + 1.0, "nothing is ending, so one more call may try");
    }

    void advance(long now) {
        cohort.measure(round, now, watch.usual());
        if (phase == Phase.SUSPECT) {
            if (cohort.isEmpty()) {
                descendFrom(round, 1.5, now);
            }
        } else if (isRoundReady(now)) {
            if (round.failedShare() > 0.9) {
                proven = true;
                fallback = 0;
                anchor = round;
                trial(limit / LONGEST_STEP, "calls are timing out", now);
            } else if (phase == Phase.HOLD) {
                judgeHold(now);
            } else if (anchor.count() < 2) {
                descendFrom(round, LONGEST_STEP, now);
            } else {
                judgeTrial(now);
            }
        }
    }

    /** A round spans at least one turnover of the slots, and is looked at again whenever it has grown by a quarter. */
    private boolean isRoundReady(long now) {
        long elapsed = now - roundStartNanos;
        if (round.count() < Math.max(Math.min(LEAST_ROUND_CALLS, 4.0 * limit), 1.25 * judgedCalls)
                || elapsed < LEAST_ROUND_NANOS
                || (round.count() < round.concurrency() && elapsed < 2.5 * round.meanNanos())) {
            return false;
        }
        judgedCalls = round.count();
        return true;
    }

    private void judgeTrial(long now) {
        Comparison result = Comparison.of(anchor, round);
        if (!result.isSettled() && round.count() < Math.min(wantedCalls(round), 3 * anchor.count())) {
            return;
        }
        double step = Math.min(LONGEST_STEP, Math.exp(1.5 * result.step()));
        switch (result.verdict()) {
            case ONLY_QUEUED -> onOnlyQueued(result.low(), step, now);
            case NO_SLOWER -> onNoSlower(result.high(), step, now);
            case KNEE_BETWEEN -> {
                proven = true;
                hold(
                        HEADROOM * result.knee(),
                        "beyond about " + Math.round(result.knee()) + " calls, more only queue",
                        now);
            }
            case UNCLEAR -> {
                if (fallback > 0) {
                    hold(fallback, "the probe showed no clear difference", now);
                } else {
                    anchor = round;
                    trial(LONGEST_STEP * result.high().concurrency(), "no clear difference yet", now);
                }
            }
        }
    }

    private void onOnlyQueued(Measurement low, double step, long now) {
        proven = true;
        Measurement.Change sinceUsual = low.changeFrom(watch.usual());
        if (low == anchor && fallback > 0) {
            hold(fallback, "a higher limit only added latency", now);
        } else if (limit == min || (held == 0 && Math.abs(sinceUsual.size()) < Math.log(1.2) && watch.hadRoom())) {
            hold(low.concurrency(), "latency fell with it", now);
        } else {
            fallback = HEADROOM * low.concurrency();
            descending = true;
            descendFrom(low, step, now);
        }
    }

    private void onNoSlower(Measurement high, double step, long now) {
        fallback = HEADROOM * high.concurrency();
        if (descending || limit == max) {
            hold(fallback, "a lower limit only cost throughput", now);
        } else {
            proven = false;
            anchor = high;
            trial(Math.ceil(high.concurrency() * step), "latency did not follow it", now);
        }
    }

    /** Takes a step down, or goes straight to the predicted knee. Rounds at a high limit are slow. */
    private void descendFrom(Measurement from, double step, long now) {
        anchor = from;
        double level = limit;
        if (from.count() > 0) {
            level = Math.floor(from.concurrency() / step);
            if (watch.usual().count() > 0) {
                double leastLikely = Math.min(watch.usual().concurrency(), from.concurrency()) / 2;
                level = Math.min(level, Math.max(leastLikely, Math.ceil(HEADROOM * watch.predictKnee(from))));
            }
        }
        trial(level, proven ? "latency fell with it" : "testing whether latency falls with it", now);
    }

    private void judgeHold(long now) {
        Measurement.Change shift = round.changeFrom(anchor);
        if (shift.isRiseBeyond(1.3) || shift.isFallBeyond(1.3)) {
            // This round straddles the shift, so the probe waits for a clean one.
            probeUp = shift.size() < 0;
            anchor = new Measurement();
            heldRounds = 0;
            roundsBetweenProbes = 1;
            startRound(now);
            return;
        }
        if (round.count() < wantedCalls(round)) {
            return;
        }
        anchor.merge(round, 1);
        round = new Measurement();
        roundStartNanos = now;
        judgedCalls = 0;
        if (++heldRounds >= roundsBetweenProbes) {
            probe(now);
        }
    }

    /** The step is the smallest that the service's noise lets a round resolve. */
    private void probe(long now) {
        double step = Math.exp(Math.max(0.18, Math.min(0.5, 5 * anchor.noise() / Math.sqrt(wantedCalls(anchor)))));
        // Unless the limit is always reached, going down could only delay work that fits.
        boolean up = limit < max && (probeUp || limit == min || anchor.concurrency() < 0.9 * limit);
        probeUp = !up;
        trial(up ? Math.ceil(limit * step) : Math.floor(limit / step), up ? "probing upward" : "probing downward", now);
    }

    /** Enough to know the mean within about 4%, but never so many that a noisy service stalls the search. */
    private static double wantedCalls(Measurement like) {
        return Math.min(Math.pow(like.noise() / 0.04, 2), 128 + 8 * like.concurrency());
    }

    private void trial(double level, String why, long now) {
        phase = Phase.TRIAL;
        set(level, why);
        startRound(now);
    }

    /** Probes come soon after a move, and ever more rarely while they confirm the limit. */
    private void hold(double level, String why, long now) {
        phase = Phase.HOLD;
        set(Math.ceil(level - 0.1), why);
        boolean moved = Math.abs(limit - held) > 0.2 * limit;
        roundsBetweenProbes = moved ? 2 : Math.min(MOST_ROUNDS_BETWEEN_PROBES, 3 * roundsBetweenProbes);
        held = limit;
        fallback = limit;
        descending = false;
        heldRounds = 0;
        anchor = new Measurement();
        startRound(now);
    }

    private void startRound(long now) {
        cohort.keepNewest(0);
        round = new Measurement();
        roundStartNanos = now;
        judgedCalls = 0;
    }

    private void set(double level, String why) {
        limit = (int) Math.max(min, Math.min(max, Math.round(level)));
        reason = why;
    }
}
