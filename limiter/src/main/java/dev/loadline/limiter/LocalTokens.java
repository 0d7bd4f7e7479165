package dev.loadline.limiter;

import dev.loadline.core.Rate;
import dev.loadline.core.Time;
import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.TimeMeter;
import io.github.bucket4j.TokensInheritanceStrategy;

/** A token bucket of this process alone. */
final class LocalTokens implements Tokens {
    private final Bucket bucket;

    LocalTokens(Rate rate, TimeMeter clock) {
        this.bucket = Bucket.builder()
                .addLimit(bandwidth(rate))
                .withCustomTimePrecision(clock)
                .build();
    }

    /** Bucket4j compares readings directly, so it must not see the counter wrap. */
    static TimeMeter clockFromZero(Time time) {
        long originNanos = time.nanos();
        return new TimeMeter() {
            @Override
            public long currentTimeNanos() {
                return time.nanos() - originNanos;
            }

            @Override
            public boolean isWallClockBased() {
                return false;
            }
        };
    }

    private static Bandwidth bandwidth(Rate rate) {
        return Bandwidth.builder()
                .capacity(rate.amount())
                .refillGreedy(rate.amount(), rate.period())
                .build();
    }

    /** The bucket stays as full, in proportion, as it was. */
    void change(Rate rate) {
        bucket.replaceConfiguration(
                BucketConfiguration.builder().addLimit(bandwidth(rate)).build(),
                TokensInheritanceStrategy.PROPORTIONALLY);
    }

    @Override
    public boolean tryTake() {
        return bucket.tryConsume(1);
    }

    @Override
    public void giveBack() {
        bucket.addTokens(1);
    }

    @Override
    public long nanosToNext() {
        return bucket.estimateAbilityToConsume(1).getNanosToWaitForRefill();
    }
}
