package dev.loadline.shedding;

/**
 * The time that one body spends waiting for its client. Once that adds up, the request gives its slot to others and
 * counts as a stream, so that slow clients can neither fill the limit nor drive it down. For one thread at a time.
 */
public interface ClientWait {
    ClientWait NONE = new ClientWait() {};

    /** It costs a few nanoseconds, and does nothing if the body is already waiting. */
    default void begin() {}

    default void end() {}

    /** Ends a wait for part of an upload. If the handler then works instead of reading on, it soon takes a slot again. */
    default void onRead() {}

    /** The whole body has come. The request takes a slot again, at once, even if that passes the limit for a while. */
    default void onUploaded() {}
}
