package dev.loadline.benchmarks.clients;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.catalina.LifecycleException;

/** A caller and three services, each of which calls the next. Breakers are off. */
public final class Chain implements AutoCloseable {
    private final Deque<Hop> hops = new ArrayDeque<>();
    private final Library.Client client;
    private final Duration timeout;

    /** {@code onHandler} runs as any handler starts, and {@code last} gives the last service's status. */
    public Chain(Library library, Duration timeout, Runnable onHandler, Callable<Integer> last)
            throws IOException, LifecycleException {
        this.client = library.client(false, false);
        this.timeout = timeout;
        Callable<Integer> next = last;
        for (int i = 0; i < 3; i++) {
            Callable<Integer> handler = next;
            Hop hop = new Hop(library, () -> {
                onHandler.run();
                return handler.call();
            });
            Library.Client own = library.client(false, false);
            next = () -> own.get(hop.uri(), timeout).get();
            hops.push(hop);
        }
    }

    /** The status, or zero if there was none. */
    public int call() {
        return callAsync().join();
    }

    CompletableFuture<Integer> callAsync() {
        return client.get(hops.element().uri(), timeout).exceptionally(failure -> 0);
    }

    @Override
    public void close() throws IOException, LifecycleException {
        for (Hop hop : hops) {
            hop.close();
        }
    }
}
