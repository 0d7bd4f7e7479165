package dev.loadline.backpressure.internal;

import dev.loadline.backpressure.ThreadUse;
import dev.loadline.core.Decision;
import dev.loadline.core.Reason;
import dev.loadline.limiter.Call;
import org.jspecify.annotations.Nullable;

/** Turns the queue's verdict on one request into its decision.  It hears one verdict, with no lock held. */
public interface Applicant {
    /** The returned permit must pass the slot to {@link WaitQueue#release}, exactly once. */
    Decision onGranted(Call slot, long waitedNanos);

    Decision onRefused(Reason reason);

    /** The ticket was cancelled, so no decision will be made. */
    void onCancelled();

    /** Whose request it is, for fairness. Like {@link #threads()}, it is asked only during the call that was given it. */
    @Nullable
    String tenant();

    /** Null if waiting holds no thread that could run out. */
    @Nullable
    ThreadUse threads();
}
