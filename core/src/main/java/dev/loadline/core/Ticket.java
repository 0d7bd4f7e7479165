package dev.loadline.core;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** A place in the queue. It ends exactly once: in a decision, or cancelled. */
public non-sealed interface Ticket extends Admission {
    /** Gives up the place. False means too late: the receiver gets a decision, or already has. */
    boolean cancel();

    @Override
    default Decision await() throws InterruptedException {
        CompletableFuture<Decision> decision = new CompletableFuture<>();
        onDecision(decision::complete);
        try {
            return decision.get();
        } catch (InterruptedException e) {
            if (!cancel() && decision.join() instanceof Permit permit) {
                permit.release(Outcome.IGNORED);
            }
            throw e;
        } catch (ExecutionException e) {
            throw new AssertionError("a decision is never an exception", e);
        }
    }
}
