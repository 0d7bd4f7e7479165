package dev.loadline.retry;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses among a destination's servers. {@code loadline-routing} has one. Thread-safe, and never blocks. */
public interface Replicas {
    /**
     * Chooses for one attempt.
     *
     * @param tried where the call's earlier attempts went
     * @throws dev.loadline.core.RejectedException if there is no server to go to
     */
    Pick pick(@Nullable String key, List<String> tried);

    interface Pick {
        /** As {@code host:port}. */
        String address();

        /** Whether a retry could go elsewhere, and so need not wait out this server's {@code Retry-After}. */
        boolean hasAlternative();

        /** Called exactly once. {@code REFUSED} here is an answer that concerns only this request. */
        void end(CallerListener.Result result, @Nullable Throwable failure);
    }
}
