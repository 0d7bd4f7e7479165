package dev.loadline.core;

/**
 * Set when a call made for a request has failed after a retry, or was denied one. The request's own caller is then told
 * not to retry, so that layers do not multiply. Thread-safe.
 */
public final class RetryMark {
    /** For work that has no caller to tell. It is never set. */
    public static final RetryMark NONE = new RetryMark(false);

    /** The same, for work that a request began. */
    private static final RetryMark DETACHED = new RetryMark(true);

    final boolean inRequest;

    private volatile boolean set;

    public RetryMark() {
        this(true);
    }

    private RetryMark(boolean inRequest) {
        this.inRequest = inRequest;
    }

    /** A fresh mark for one attempt of a call that is made under this one. */
    public RetryMark forAttempt() {
        return new RetryMark(inRequest);
    }

    RetryMark detached() {
        return inRequest ? DETACHED : NONE;
    }

    public void set() {
        set = this != NONE && this != DETACHED;
    }

    public boolean isSet() {
        return set;
    }
}
