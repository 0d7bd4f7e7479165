package dev.loadline.core;

import java.util.function.Consumer;

/** The final answer to a request. */
public sealed interface Decision extends Admission permits Permit, Rejection {
    @Override
    default Decision await() {
        return this;
    }

    @Override
    default void onDecision(Consumer<Decision> receiver) {
        receiver.accept(this);
    }
}
