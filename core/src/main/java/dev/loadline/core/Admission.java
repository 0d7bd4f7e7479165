package dev.loadline.core;

import java.util.function.Consumer;

/** The first answer to a request: a {@link Decision} now, or a {@link Ticket} for one later. */
public sealed interface Admission permits Decision, Ticket {
    /** The decision, after parking this thread for it if need be. After an interrupt nothing is held. */
    Decision await() throws InterruptedException;

    /**
     * Names the one receiver of the decision, who then owns the permit, if that is what it is. The receiver runs on
     * whichever thread decides, possibly this one, and must not block.
     */
    void onDecision(Consumer<Decision> receiver);
}
