package dev.loadline.core;

import static java.util.Objects.requireNonNullElse;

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
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(DEEPEST)
                .filter(type::isInstance)
                .map(type::cast)
                .findFirst()
                .orElse(null);
    }

    /** What a future really failed with. */
    public static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException ? requireNonNullElse(failure.getCause(), failure) : failure;
    }
}
