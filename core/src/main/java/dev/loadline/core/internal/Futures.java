package dev.loadline.core.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;

/** Cancellation, which {@link CompletableFuture} does not pass back to the stages that it depends on. */
public final class Futures {
    private Futures() {}

    /** Does nothing to a stage that cannot be cancelled. */
    public static void cancel(CompletionStage<?> stage) {
        try {
            if (stage instanceof Future<?> future) {
                future.cancel(true);
            }
        } catch (UnsupportedOperationException minimalStage) {
            // Such as those of CompletableFuture.failedStage.
        }
    }

    /** Cancels the source when the result fails, as it does when cancelled. Returns the result. */
    @SuppressWarnings("FutureReturnValueIgnored") // There is nobody to tell.
    public static <T> CompletableFuture<T> cancelWith(CompletableFuture<T> result, CompletionStage<?> source) {
        result.whenComplete((value, failure) -> {
            if (failure != null) {
                cancel(source);
            }
        });
        return result;
    }
}
