package dev.loadline.shedding;

import dev.loadline.core.Outcome;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.limiter.LimitChange;

/**
 * Hears what the gate decides, or in observe mode would have decided. Each request ends in one {@link #onRejected} or
 * one {@link #onCompleted}, unless it was exempt or left the queue by itself. Methods run on any thread and must not
 * block; what they throw is logged and otherwise harmless.
 */
public interface GateListener {
    default void onAdmitted(RequestContext request, long waitedNanos) {}

    default void onRejected(RequestContext request, Rejection rejection) {}

    default void onCompleted(RequestContext request, Outcome outcome) {}

    default void onLimitChanged(LimitChange change) {}

    /** New settings are in force. */
    default void onSettingsChanged(Mode mode) {}
}
