package dev.loadline.shedding;

import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import dev.loadline.core.Time;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;

/** Chooses when refused callers should come back: later for lower priority and deeper overload, and never all at once. */
final class RetryAfter {
    private static final long REFRESH_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Tally tally;
    private final Time time;
    private final DoubleSupplier random;
    private volatile Depth depth;

    /** {@code refusedShare} covers the time between the previous reading and this one. */
    private record Depth(long atNanos, long rejected, long completed, double refusedShare) {}

    RetryAfter(Tally tally, Time time, DoubleSupplier random) {
        this.tally = tally;
        this.time = time;
        this.random = random;
        this.depth = new Depth(time.nanos(), 0, 0, 0);
    }

    /** Whole seconds, spread over about the length of the base, which triples as the refused share nears one. */
    Duration choose(Priority priority) {
        int base = switch (priority) {
            case CRITICAL -> 1;
            case NORMAL -> 2;
            case LOW -> 4;
            case BACKGROUND -> 8;
        };
        double longest = base * (1 + 2 * refusedShare());
        return Duration.ofSeconds(1 + (long) (longest * (0.25 + random.getAsDouble())));
    }

    private double refusedShare() {
        Depth last = depth;
        long now = time.nanos();
        if (now - last.atNanos() < REFRESH_NANOS) {
            return last.refusedShare();
        }
        GateSnapshot.Totals<Reason> totals = tally.rejected();
        long rejected = totals.total() - totals.totalOf(Reason.QUOTA_EXCEEDED);
        long completed = tally.completed().total();
        double refused = (double) (rejected - last.rejected());
        Depth next =
                new Depth(now, rejected, completed, refused / (1 + refused + (double) (completed - last.completed())));
        depth = next;
        return next.refusedShare();
    }
}
