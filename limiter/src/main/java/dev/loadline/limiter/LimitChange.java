package dev.loadline.limiter;

/** The limit moved. {@link Limit#NONE} on either side means no limit. */
public record LimitChange(int from, int to, String reason) {
    @Override
    public String toString() {
        return "limit " + describe(from) + " to " + describe(to) + ": " + reason;
    }

    private static String describe(int limit) {
        return limit == Limit.NONE ? "none" : Integer.toString(limit);
    }
}
