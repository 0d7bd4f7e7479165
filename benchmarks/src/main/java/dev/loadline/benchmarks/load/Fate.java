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
    FAILED
}
