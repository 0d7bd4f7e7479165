package dev.loadline.benchmarks.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.concurrent.locks.LockSupport;

/** The work behind a server's requests. */
public interface Backend {
    /** Paths that end so get a body too large for a socket's buffers. */
    String LARGE = "/large";

    static byte[] body(String path) {
        return path.endsWith(LARGE) ? LargeBody.BYTES : "ok\n".getBytes(UTF_8);
    }

    /** Does the work on this thread, as a servlet would. */
    void run(String path) throws InterruptedException;

    /** Does the work on another thread, as a Netty handler must. */
    void submit(String path, Runnable done);

    /** The run has reached its onset. */
    default void change() {}

    static void sleep(double nanos) {
        long endNanos = System.nanoTime() + (long) nanos;
        while (endNanos - System.nanoTime() > 0) {
            LockSupport.parkNanos(endNanos - System.nanoTime());
        }
    }

    /** Made on first use. */
    final class LargeBody {
        private static final byte[] BYTES = new byte[6 << 20];

        private LargeBody() {}
    }
}
