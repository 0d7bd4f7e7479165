package dev.loadline.limiter;

/** The tokens of one quota for one key. Thread-safe, and never blocks. */
public interface Tokens {
    boolean tryTake();

    /** Undoes a {@link #tryTake}. */
    void giveBack();

    /** Zero if a token is there now. */
    long nanosToNext();
}
