package dev.loadline.core;

/** An application's own check, made after the deadline's and before quotas and the queue. */
@FunctionalInterface
public interface Guard {
    /**
     * Called on the request's thread, which may be an event loop: never block. A guard that throws refuses.
     *
     * @return a {@link Rejection}, or a {@link Permit} that is released exactly once: when the work ends, or with
     *     {@link Outcome#IGNORED} if a later stage refuses
     */
    Decision tryAcquire(RequestContext request);
}
