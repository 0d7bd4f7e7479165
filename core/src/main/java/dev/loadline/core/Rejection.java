package dev.loadline.core;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A refusal. It is a value because overload is routine, and a stack trace would cost more than the decision.
 *
 * @param retryAfter when to come back; zero leaves the choice to the gate
 * @param quota the quota that is spent, if that is the reason
 */
public record Rejection(
        Reason reason, Duration retryAfter, @Nullable SpentQuota quota) implements Decision {
    public Rejection {
        requireNonNull(reason, "reason");
        requireNonNull(retryAfter, "retryAfter");
    }

    public Rejection(Reason reason) {
        this(reason, Duration.ZERO);
    }

    public Rejection(Reason reason, Duration retryAfter) {
        this(reason, retryAfter, null);
    }

    /** What the {@code RateLimit} headers tell the caller. */
    public record SpentQuota(String name, Rate rate) {}
}
