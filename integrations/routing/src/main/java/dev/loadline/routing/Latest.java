package dev.loadline.routing;

import dev.loadline.core.internal.Faults;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The last value of a feed that could be read. It outlasts the loss of the node. Thread-safe. */
final class Latest<T> implements AutoCloseable {
    private final Coordination.Feed feed;
    private final Function<byte[], T> reader;
    private final Faults faults = new Faults(Coordination.class, "Reading the routing data");
    private final ReentrantLock lock = new ReentrantLock();
    private byte @Nullable [] seen;
    private T value;

    Latest(Coordination.Feed feed, Function<byte[], T> reader, T first) {
        this.feed = feed;
        this.reader = reader;
        this.value = first;
    }

    @SuppressWarnings("ArrayEquals") // A feed keeps its array until it changes.
    T get() {
        lock.lock();
        try {
            byte[] bytes = feed.bytes();
            if (bytes != null && bytes != seen) {
                seen = bytes;
                value = reader.apply(bytes);
            }
        } catch (IllegalArgumentException e) {
            faults.report(e);
        } finally {
            lock.unlock();
        }
        return value;
    }

    @Override
    public void close() {
        feed.close();
    }
}
