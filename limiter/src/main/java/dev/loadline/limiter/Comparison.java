package dev.loadline.limiter;

/**
 * The answer to one experiment: when concurrency changed, did latency follow? By Little's law every step up in
 * concurrency is split, in logarithms, between more latency and more throughput. Their ratio is the elasticity.
 */
record Comparison(Measurement low, Measurement high, double step, double slowdown, double error) {
    /** Differences under this are not worth acting on, however certain. */
    private static final double NEGLIGIBLE = 0.04;

    enum Verdict {
        /** The extra calls only queued: the knee is at or below the lower level. */
        ONLY_QUEUED,
        /** The extra calls cost nothing: the knee is at or above the higher level. */
        NO_SLOWER,
        KNEE_BETWEEN,
        UNCLEAR
    }

    static Comparison of(Measurement a, Measurement b) {
        Measurement low = a.concurrency() <= b.concurrency() ? a : b;
        Measurement high = low == a ? b : a;
        Measurement.Change change = high.changeFrom(low);
        return new Comparison(
                low, high, Math.log(high.concurrency() / low.concurrency()), change.size(), change.error());
    }

    /** The logarithm of the throughput that the higher level had over the lower. */
    double gain() {
        return step - slowdown;
    }

    /** Whether more calls could still change the verdict, or move the knee by much. */
    boolean isSettled() {
        return error < Math.min(step / 6, 0.08) || slowdown < -2 * error || gain() < -2 * error;
    }

    Verdict verdict() {
        double slight = Math.min(step / 3, Math.max(NEGLIGIBLE, 1.5 * error));
        if (step < NEGLIGIBLE) {
            return Verdict.UNCLEAR;
        }
        if (gain() < slight) {
            return slowdown > 2.5 * error ? Verdict.ONLY_QUEUED : Verdict.UNCLEAR;
        }
        if (slowdown < slight) {
            return gain() > 2 * error ? Verdict.NO_SLOWER : Verdict.UNCLEAR;
        }
        return step > 4 * error ? Verdict.KNEE_BETWEEN : Verdict.UNCLEAR;
    }

    /** The higher level's throughput times the lower level's latency. */
    double knee() {
        return low.concurrency() * Math.exp(Math.max(0, Math.min(gain(), step)));
    }
}
