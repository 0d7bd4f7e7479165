package dev.loadline.limiter;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs the experiments that find the knee and then follow it. Each round holds one limit and measures the calls admitted
 * under it. {@link Knee} draws the conclusions; this class picks the next limit.
 */
final class Search {
    /** Shorter rounds would measure the scheduler's moods. */
    private static final long LEAST_ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

    private static final int LEAST_ROUND_CALLS = 6;
    private static final int MOST_ROUND_CALLS = 4096;
    private static final double SATURATED = 0.9;
    private static final double LARGEST_ERROR = 0.25;
    private static final double LONGEST_STEP = 4;
    private static final int MOST_REST_PER_PROBE = 8;
    private static final int ROUNDS_PER_CHECK = 48;

    /**
     * A granted call needs a moment to get onto a processor, and shares it with the compiler and the collector. So where
     * processors are the bottleneck, a few calls are better off waiting in the scheduler's queue than in ours.
     */
    private static final int PROCESSOR_MARGIN = 3;

    /** To longer calls, the moment that the margin saves is nothing. */
    private static final long SHORT_CALL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final double CLEARLY_SLOWED = Math.log(1.5);

    private int min;
    private int max;
    private final Watch watch;
    private final Processors processors;
    private final Knee knee;
    private final Measurement suspected = new Measurement();
    private @Nullable Cohort suspects;

    private Cohort cohort = new Cohort();
    private Measurement round = new Measurement();
    private long roundStartNanos;
    private boolean filling;
    private boolean reached;

    /** In this round the limit was reached, but the latest call found room to spare. */
    private boolean emptied;

    private int limit;
    private int margin;
    private String reason = "";
    private boolean proven;
    private boolean shedding;
    private boolean probing;
    private boolean probedUp;

    /** The knee that probes have been confirming. While it stays, ever more calls pass between them. */
    private double confirmed = 1;

    private int restPerProbe;
    private int restCalls;

    /** The highest concurrency that has lately been measured. The limit never goes far beyond it in one step. */
    private double reach;

    private double lastSlowdown;
    private double lastError;
    private boolean climbed;
    private boolean retreated;

    /** See {@link #isCheckDue}. */
    private final boolean steady;

    private int roundsSinceCheck;
    private double slowdownAtCheck;

    Search(
            int min,
            int max,
            Watch watch,
            Processors processors,
            Watch.Suspicion suspicion,
            int inFlight,
            long nowNanos) {
        this.min = min;
        this.max = max;
        this.watch = watch;
        this.processors = processors;
        this.suspects = watch.takeSuspects(inFlight);
        this.knee = new Knee(watch.usualConcurrency(), watch.isSettled(), watch.usualError());
        this.reach = inFlight;
        this.steady = suspicion == Watch.Suspicion.BACKLOG;
        this.retreated = suspicion != Watch.Suspicion.SURGE && !steady;
        double first = switch (suspicion) {
            case LATE -> nearUsual();
            case SURGE, BACKLOG -> inFlight;
            case TIMEOUTS, PINNED -> inFlight / 2.0;
        };
        startRound(first, suspicion.text, nowNanos);
        reached = true;
    }

    /**
     * Loads what a search needs. Left to the first overload, when processors are scarce, that holds the limiter's lock for
     * tens of milliseconds, and the calls that pile up behind it spoil the first rounds.
     */
    static void rehearse() {
        Search search = new Search(1, 2, new Watch(), new Processors(() -> 0, 0), Watch.Suspicion.LATE, 2, 0);
        search.knee.learn(2, 0, 1);
        search.knee.learnSaturatedAt(2);
    }

    /** Well below the crowd, but with room for more than the usual. */
    private double nearUsual() {
        return Math.min(reach / 1.5, 1.6 * watch.usualConcurrency() + 2);
    }

    /** Calls report the concurrency that they met, so the round under way stays valid. */
    void bound(int min, int max) {
        this.min = min;
        this.max = max;
        limit = Math.max(min, Math.min(max, limit));
    }

    int limit() {
        return limit;
    }

    int margin() {
        return margin;
    }

    String reason() {
        return reason;
    }

    boolean isSlowed() {
        return proven || (retreated && !climbed);
    }

    boolean isProven() {
        return proven;
    }

    /** Calls that rush in when the limit is raised start in a smaller crowd than they run in, so they do not count. */
    void onStart(Call call) {
        reached |= call.inFlight() >= limit;
        emptied = reached && call.inFlight() < limit * SATURATED * SATURATED;
        filling &= call.inFlight() < limit
                && call.startNanos() - roundStartNanos < call.kind().usual.mean() / 4;
        if (!filling) {
            cohort.add(call);
        }
    }

    void onEnd(Call call) {
        cohort.onEnd(call);
        if (suspects != null) {
            suspects.onEnd(call);
        }
    }

    void advance(long nowNanos, boolean shedding) {
        boolean begun = shedding && !this.shedding;
        this.shedding = shedding;
        if (begun && proven && suspects == null) {
            follow(knee.quantile(0.5), nowNanos);
        }
        if (suspects != null) {
            if (suspects.measureAll(suspected, nowNanos)) {
                suspects = null;
                judgeSuspects(nowNanos);
            } else if (!retreated && suspects.isRunningLate(nowNanos)) {
                retreated = true;
                startRound(nearUsual(), Watch.Suspicion.LATE.text, nowNanos);
            } else if (!retreated && reached && nowNanos - roundStartNanos > 3 * watch.usualNanos()) {
                // The newcomers are of a slow kind, and not late. Quick calls must not wait behind them for a verdict.
                startRound(LONGEST_STEP * limit, "nothing is running late", nowNanos);
            }
            return;
        }
        Call last = null;
        for (Call call; (call = cohort.measureNext(round, nowNanos)) != null; ) {
            last = call;
        }
        if (last != null && isRoundComplete(last, nowNanos)) {
            judgeRound(nowNanos);
        }
    }

    /** The crowd changed while they ran, so the concurrency that they met is known only roughly. */
    private void judgeSuspects(long nowNanos) {
        if (suspected.count() == 0) {
            return;
        }
        double error = Math.hypot(suspected.error(), 0.1 + 0.1 * Math.abs(suspected.slowdown()));
        knee.learnFromSuspects(suspected.concurrency().mean(), suspected.slowdown(), error);
        if (!retreated && suspected.slowdown() < 0.15 + suspected.error()) {
            climb(nowNanos);
        }
    }

    /**
     * The calls admitted while a round waits for its slowest are never measured. Once the knee is roughly known, a round
     * therefore goes on until that is the lesser part.
     */
    private boolean isRoundComplete(Call last, long nowNanos) {
        if (round.count() < LEAST_ROUND_CALLS || nowNanos - roundStartNanos < LEAST_ROUND_NANOS) {
            return false;
        }
        boolean thrifty = !proven || probing || last.startNanos() - roundStartNanos > nowNanos - last.startNanos();
        return round.count() >= MOST_ROUND_CALLS
                || (thrifty
                        && round.count() >= round.concurrency().mean() / 2
                        && (round.expectedError() < LARGEST_ERROR || round.failedShare() > 0.5));
    }

    private void judgeRound(long nowNanos) {
        double level = round.concurrency().mean();
        if (round.failedShare() > 0.9) {
            proven = true;
            reach = level;
            startRound(Math.min(level, limit) / 2, "calls are timing out", nowNanos);
            return;
        }
        if (!shedding && level < SATURATED * limit) {
            // Demand set the concurrency, and not the limit, so the round shows no cause. The limit is only in the way.
            startRound(emptied ? Math.ceil(1.5 * limit) : limit, emptied ? "it is seldom reached" : reason, nowNanos);
            return;
        }
        knee.learn(level, round.slowdown(), round.error());
        boolean busy = processors.areBusy(nowNanos);
        if (busy && !proven && round.slowdown() > CLEARLY_SLOWED) {
            knee.learnSaturatedAt(level);
        }
        round.teachProportions(nowNanos);
        lastSlowdown = round.slowdown();
        lastError = round.error();
        reach = Math.max(level, Math.sqrt(reach * level));
        double likely = knee.quantile(0.5);
        proven = likely < 1.2 * reach && (proven || knee.quantile(0.97) < 2 * reach);

        margin = proven && busy && watch.usualNanos() < SHORT_CALL_NANOS ? PROCESSOR_MARGIN : 0;
        probing &= proven && shedding;
        if (!reached && !proven) {
            startRound(limit, reason, nowNanos);
        } else if (!proven) {
            explore(level, nowNanos);
        } else if (shedding) {
            follow(likely, nowNanos);
        } else {
            // While everything is being served, a limit that is too low would only make a backlog of its own.
            startRound(
                    Math.min(1.05 * knee.quantile(0.8) + 1, 1.5 * reach) + margin, "more calls only queue", nowNanos);
        }
    }

    /** Goes down while there is a fair chance that the knee is well below, and otherwise up. */
    private void explore(double level, long nowNanos) {
        double low = knee.quantile(0.3);
        if (low < level / 1.3 && limit > min) {
            startRound(Math.max(1.1 * low, level / LONGEST_STEP), "testing whether latency falls with it", nowNanos);
        } else {
            watch.onCleared(level);
            climb(nowNanos);
        }
    }

    /** A round far beyond the knee is slow and costly, so long steps need good grounds. */
    private void climb(long nowNanos) {
        boolean unmoved = lastError < 0.1 && Math.abs(lastSlowdown - suspected.slowdown()) < 0.15;
        boolean grounded =
                knee.quantile(0.25) > 1.5 * limit && (climbed || unmoved || lastSlowdown < 2 * lastError + 0.15);
        double step = grounded ? LONGEST_STEP : 1.5;
        climbed = true;
        startRound(Math.ceil(step * limit), "latency did not follow it", nowNanos);
    }

    /** Holds just above the knee, and probes whichever side has become doubtful, by a step that a round can resolve. */
    private void follow(double likely, long nowNanos) {
        double step = Math.exp(Math.max(0.12, Math.min(0.35, 2.5 * lastError)));
        double held = Math.max(Math.min(knee.quantile(0.6), likely * step), limit / LONGEST_STEP);
        if (isCheckDue()) {
            probing = true;
            startRound(limit <= 4 ? limit - 1 : limit / step / step, "checking that the knee has not fallen", nowNanos);
            return;
        }
        if (Math.abs(Math.log(likely / confirmed)) > Math.log(step)) {
            confirmed = likely;
            restPerProbe = 0;
            restCalls = 0;
        }
        restCalls += probing ? restPerProbe * round.count() : -Math.min(restCalls, round.count());
        // A margin that is a whole step is a standing probe upward. Unless others go lower, the estimate drifts up.
        boolean above = held + margin > held * step;
        boolean doubtAbove = !above && knee.quantile(0.9) > 1.12 * held;
        boolean doubtBelow = (above || knee.quantile(0.2) < held / 1.15) && limit > min;
        probing = restCalls == 0 && limit - margin < held * step && (doubtAbove || doubtBelow);
        if (!probing) {
            startRound(
                    Math.ceil(held - 0.25) + margin,
                    "beyond about " + Math.round(likely) + " calls, more only queue",
                    nowNanos);
            return;
        }
        restPerProbe = Math.min(MOST_REST_PER_PROBE, 2 * restPerProbe + 1);
        probedUp = doubtAbove && !(doubtBelow && probedUp);
        if (probedUp) {
            startRound(Math.ceil(held * step) + margin, "probing upward", nowNanos);
        } else {
            double low = above ? Math.max(held / step, margin + 1) : Math.max(knee.quantile(0.2), held / step / step);
            startRound(Math.max(Math.floor(low + 0.5), limit / LONGEST_STEP), "probing downward", nowNanos);
        }
    }

    /**
     * A backlog keeps the concurrency exactly at the limit, so nothing shows whether latency still follows it. A fallen
     * knee would pass for a slower service, for good.
     */
    private boolean isCheckDue() {
        boolean slowed = lastSlowdown - slowdownAtCheck > CLEARLY_SLOWED / 2 + 3 * lastError;
        if (!steady || probing || (++roundsSinceCheck < ROUNDS_PER_CHECK && !slowed)) {
            return false;
        }
        roundsSinceCheck = 0;
        slowdownAtCheck = lastSlowdown;
        return true;
    }

    private void startRound(double level, String why, long nowNanos) {
        int before = limit;
        limit = (int) Math.max(min, Math.min(max, Math.round(level)));
        reason = why;
        reached = false;
        emptied = false;
        filling = before > 0 && limit > before;
        if (limit != before) {
            cohort = new Cohort();
        }
        round = new Measurement();
        roundStartNanos = nowNanos;
    }
}
