package dev.loadline.core;

import java.time.Duration;

/** A {@link Rejection}, for calls that must return the work's own result. It has no stack trace. */
public final class RejectedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Reason reason;
    private final Duration retryAfter;

    public RejectedException(Rejection rejection) {
        super(rejection.reason().name(), null, true, false);
        this.reason = rejection.reason();
        this.retryAfter = rejection.retryAfter();
    }

    public Reason reason() {
        return reason;
    }

    public Duration retryAfter() {
        return retryAfter;
    }
}
