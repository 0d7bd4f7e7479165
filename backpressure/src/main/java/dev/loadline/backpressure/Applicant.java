package dev.loadline.backpressure;

import dev.loadline.core.Decision;
import dev.loadline.core.Reason;
import dev.loadline.limiter.Call;

/** Turns the queue's verdict on one request into its decision. Called at most once, with no lock held. */
public interface Applicant {
    /** The returned permit must pass the slot to {@link WaitQueue#release}, exactly once. */
    Decision onGranted(Call slot, long waitedNanos);

    Decision onRefused(Reason reason);

    /** The ticket was cancelled, so no decision will be made. */
    void onCancelled();
}
