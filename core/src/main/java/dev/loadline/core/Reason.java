package dev.loadline.core;

/** Why a request was refused. The name is what {@code Loadline-Rejected} carries. */
public enum Reason {
    /** The caller, its route or the whole service is over a quota. */
    QUOTA_EXCEEDED,
    /** The limit is reached, and the queue holds nothing less important. */
    QUEUE_FULL,
    /** Lost its place in the queue to more important or fresher work. */
    EVICTED,
    /** Waited as long as anyone may. */
    QUEUE_TIMEOUT,
    /** The route's calls have stopped ending, while other routes go on. */
    ROUTE_STALLED,
    /** The server is too busy to take requests up in time. */
    SERVER_BUSY,
    /** The deadline has passed, or would before the work could end. */
    DEADLINE_EXPIRED,
    /** Too many long-lived streams are open. */
    TOO_MANY_STREAMS,
    /** One of the application's guards said no. */
    GUARD_REFUSED,
    /** A circuit breaker is open. */
    CIRCUIT_OPEN,
    /** The destination is shedding so much that the call was not sent. */
    THROTTLED,
    /** A destination with replicas knows of none. */
    NO_SERVER,
    /** The gate is closed. */
    SHUTTING_DOWN
}
