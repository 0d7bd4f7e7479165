package dev.loadline.redis;

import dev.loadline.core.Rate;
import dev.loadline.limiter.Fleet;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Where the fleet's buckets are, as a {@link Lease} sees it. */
interface Ledger {
    Fleet.State state();

    /**
     * Takes the tokens even if that leaves a debt, or gives them back if the number is negative. Never blocks.
     *
     * @return the nanoseconds until the bucket is full, which unlike a count shows parts of a token; null if too much is under way to ask now
     */
    @Nullable
    CompletionStage<Long> charge(String id, Rate rate, long tokens);
}
