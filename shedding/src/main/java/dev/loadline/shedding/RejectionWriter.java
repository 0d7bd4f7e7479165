package dev.loadline.shedding;

import dev.loadline.core.Rejection;

/** Changes how refusals look on the wire. */
@FunctionalInterface
public interface RejectionWriter {
    /** May be called on an event loop: never block. If it throws, the standard reply is sent. */
    Reply write(Rejection rejection, Reply standard);
}
