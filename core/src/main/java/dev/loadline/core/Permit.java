package dev.loadline.core;

/** Leave to run. Whoever receives one releases it when the work has really ended. */
public non-sealed interface Permit extends Decision {
    /** For a {@link Guard} that lets a request pass and holds nothing for it. */
    Permit FREE = outcome -> {};

    /** Callable from any thread. On the permits that Loadline hands out, only the first release counts. */
    void release(Outcome outcome);
}
