package dev.loadline.core.internal;

import static java.util.Objects.requireNonNullElse;

import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpConnectTimeoutException;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks through the wrappers that clients and frameworks put around an exception. */
public final class Causes {
    /** A chain of causes can be a loop. */
    private static final int DEEPEST = 16;

    private Causes() {}

    /** The failure itself or the first of its causes that has this type; null if none has. */
    public static <T> @Nullable T find(Throwable failure, Class<T> type) {
        return chain(failure)
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst()
                .orElse(null);
    }

    public static Throwable root(Throwable failure) {
        return chain(failure).reduce(failure, (outer, cause) -> cause);
    }

    /** Whether a connection could not be made, so that nothing was sent. */
    public static boolean isFailureToConnect(Throwable failure) {
        return chain(failure)
                .anyMatch(cause -> cause instanceof ConnectException
                        || cause instanceof UnknownHostException
                        || cause instanceof NoRouteToHostException
                        || cause instanceof HttpConnectTimeoutException
                        // Only its message tells a socket's timeout in connecting from one in reading.
                        || (cause instanceof SocketTimeoutException
                                && String.valueOf(cause.getMessage()).endsWith("onnect timed out")));
    }

    private static Stream<Throwable> chain(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(DEEPEST);
    }

    /** What a future really failed with. */
    public static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException ? requireNonNullElse(failure.getCause(), failure) : failure;
    }
}
