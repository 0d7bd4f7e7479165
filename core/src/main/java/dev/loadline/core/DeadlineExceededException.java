package dev.loadline.core;

/** Time ran out before the work had ended. It may have had its effect all the same. It has no stack trace. */
public final class DeadlineExceededException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public DeadlineExceededException(String message) {
        super(message, null, true, false);
    }
}
