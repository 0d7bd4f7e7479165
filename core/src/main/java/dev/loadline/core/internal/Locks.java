package dev.loadline.core.internal;

import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A critical section as an expression. */
public final class Locks {
    private Locks() {}

    public static <T extends @Nullable Object> T locked(Lock lock, Supplier<T> access) {
        lock.lock();
        try {
            return access.get();
        } finally {
            lock.unlock();
        }
    }
}
