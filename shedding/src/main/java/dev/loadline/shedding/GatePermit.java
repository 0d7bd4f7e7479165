package dev.loadline.shedding;

import dev.loadline.core.Deadline;
import dev.loadline.core.Permit;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import org.jspecify.annotations.Nullable;

/** The permit that a {@link Gate} hands out. Thread-safe. */
public interface GatePermit extends Permit {
    RequestContext context();

    /**
     * Moves the work out of the limit and under the cap on streams, so that its length is no latency sample. Its deadline is lifted.
     *
     * @return false if that cap is full. The refusal is counted; end the response and release as usual.
     */
    default boolean becomeStream() {
        return true;
    }

    /** For a transport, once for the request's body and once for the response's. */
    default ClientWait watchClient() {
        return ClientWait.NONE;
    }

    /** Whether {@link #identify} has anything to do. Finding the principal can cost a session's look-up. */
    default boolean needsPrincipal() {
        return false;
    }

    /** Charges the quotas that count by principal, once authentication is done. Only the first call counts.
     *
     * @param principal null for an anonymous caller; they all share one bucket
     * @return null to go on. After a rejection the permit is already released.
     */
    default @Nullable Rejection identify(@Nullable String principal) {
        return null;
    }

    /** When the transport should give up on the handler and answer 504. None, unless the gate is enforcing. */
    default Deadline answerBy() {
        return Deadline.none();
    }

    /** Runs the action on another thread at {@link #answerBy()}, unless the work ends or becomes a stream first. */
    default void whenOverdue(Runnable action) {}

    /**
     * The client has left, but the work may still be running, so the permit stays held. If it has not been released
     * after a grace period, it is released here, and then the action runs on the timer's thread.
     */
    void abandon(Runnable afterGrace);
}
