package dev.loadline.core.internal;

import dev.loadline.core.Reloadable;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The settings that something was built with and those in force, and the way from one revision to the next. Thread-safe. */
public final class Revisions<B> {
    private final B built;
    private final UnaryOperator<B> copy;
    private final Function<B, Runnable> check;
    private final ReentrantLock lock = new ReentrantLock();
    private B present;

    /** @param check throws if the settings are bad, and otherwise returns what puts them in force, which must not fail */
    public Revisions(B built, UnaryOperator<B> copy, Function<B, Runnable> check) {
        this.built = built;
        this.present = built;
        this.copy = copy;
        this.check = check;
    }

    /** Changes the settings that are in force. */
    public void update(Consumer<B> change) {
        lock.lock();
        try {
            prepare(present, change).run();
        } finally {
            lock.unlock();
        }
    }

    /** See {@link Reloadable#prepare}. */
    public Runnable prepare(Consumer<B> changeOfBuilt) {
        return prepare(built, changeOfBuilt);
    }

    private Runnable prepare(B base, Consumer<B> change) {
        B next = copy.apply(base);
        change.accept(next);
        Runnable switchOver = check.apply(next);
        return () -> {
            lock.lock();
            try {
                present = copy.apply(next);
                switchOver.run();
            } finally {
                lock.unlock();
            }
        };
    }
}
