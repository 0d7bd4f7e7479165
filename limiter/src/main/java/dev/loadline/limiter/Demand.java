package dev.loadline.limiter;

/** Whether more is being asked than usual. After a pause calls come in a rush, but over a second no more of them. */
final class Demand {
    private static final double RECENT_NANOS = 1e9;
    private static final double USUAL_NANOS = 30e9;

    private double recent;
    private double usual;
    private double usualSpanNanos;
    private long updatedAtNanos;

    Demand(long nowNanos) {
        updatedAtNanos = nowNanos;
    }

    void add(int calls, long nowNanos) {
        double elapsed = (double) (nowNanos - updatedAtNanos);
        double kept = Math.exp(-elapsed / USUAL_NANOS);
        recent = recent * Math.exp(-elapsed / RECENT_NANOS) + calls;
        usual = usual * kept + calls;
        usualSpanNanos = usualSpanNanos * kept + USUAL_NANOS * (1 - kept);
        updatedAtNanos = nowNanos;
    }

    boolean isUp(int waiting, long nowNanos) {
        add(0, nowNanos);
        double expected = usual * RECENT_NANOS / Math.max(RECENT_NANOS, usualSpanNanos);
        return recent + waiting > 1.05 * expected + 3 * Math.sqrt(expected);
    }
}
