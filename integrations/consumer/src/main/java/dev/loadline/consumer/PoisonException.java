package dev.loadline.consumer;

/** Says that a message can never succeed, so that it goes to the dead-letter topic at once. It counts as a cause too. */
public final class PoisonException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public PoisonException(String why) {
        super(why);
    }

    public PoisonException(String why, Throwable cause) {
        super(why, cause);
    }
}
