package dev.loadline.consumer;

/**
 * A consumer at one moment. Always, {@code received = done + deadLettered + stale + handedBack + pending}.
 *
 * @param stale set aside in the dead-letter topic for their age
 * @param handedBack left to the broker unfinished, at a rebalance or on closing
 * @param failing the pending messages that have failed at least once
 * @param retries attempts beyond each message's first
 * @param limit how many may run at once
 */
public record Audit(
        String name,
        State state,
        long received,
        long done,
        long deadLettered,
        long stale,
        long handedBack,
        int pending,
        long pendingBytes,
        int running,
        int failing,
        long retries,
        int limit) {

    public enum State {
        RUNNING,
        /** Not fetching, because the breaker is open or the downstream has asked for a pause. */
        PAUSED,
        /** The broker's client keeps throwing, as when it is not authorized or has no topic. The log has the cause. */
        BROKER_FAULT,
        CLOSED
    }
}
