package dev.loadline.benchmarks.load;

/** What became of a request. */
public enum Fate {
    /** A success, before the client gave up. */
    SERVED,
    /** 429 or 503, with Retry-After. */
    REFUSED,
    REFUSED_WITHOUT_RETRY_AFTER,
    TIMED_OUT,
    /** Any other status, or a broken connection. */
    FAILED,
    /** The generator had no time, connection or port for it. */
    UNSENT;

    static Fate of(int status, boolean hasRetryAfter) {
        if (status == 429 || status == 503) {
            return hasRetryAfter ? REFUSED : REFUSED_WITHOUT_RETRY_AFTER;
        }
        return status < 400 ? SERVED : FAILED;
    }
}
