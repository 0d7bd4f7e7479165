package dev.loadline.limiter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.loadline.core.Rate;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.Time;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.TimeMeter;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The token buckets of all quotas. Thread-safe. Memory is bounded however many keys arrive: the table holds a fixed
 * number, long keys are stored as digests, and eviction favours frequent keys, so that a flood of new ones does not
 * refill a heavy user's bucket.
 */
public final class QuotaTable {
    private static final int LONGEST_PLAIN_KEY = 64;

    private final TimeMeter clock;
    private final Cache<Key, Bucket> keyed;
    private final Map<Quota, Bucket> shared = new ConcurrentHashMap<>();

    private record Key(String quota, String key) {}

    public QuotaTable(int maxKeys, Time time) {
        this.clock = clockFromZero(time);
        this.keyed = Caffeine.newBuilder()
                .maximumSize(maxKeys)
                .executor(Runnable::run)
                .build();
    }

    /** Takes a token from each quota, or from none. Returns null if it took them. */
    public @Nullable Rejection tryTake(List<Quota> quotas, String key) {
        for (int i = 0; i < quotas.size(); i++) {
            if (!bucket(quotas.get(i), key).tryConsume(1)) {
                giveBack(quotas.subList(0, i), key);
                return rejection(quotas.subList(i, quotas.size()), key);
            }
        }
        return null;
    }

    /** Undoes a {@link #tryTake} whose request never ran. */
    public void giveBack(List<Quota> quotas, String key) {
        for (Quota quota : quotas) {
            bucket(quota, key).addTokens(1);
        }
    }

    /** How many buckets are held for keys. */
    public long size() {
        keyed.cleanUp();
        return keyed.estimatedSize();
    }

    /** Names the quota that takes longest to refill, since a retry has to pass them all. */
    private Rejection rejection(List<Quota> quotas, String key) {
        Quota slowest = quotas.get(0);
        long longestNanos = 1;
        for (Quota quota : quotas) {
            long nanos = bucket(quota, key).estimateAbilityToConsume(1).getNanosToWaitForRefill();
            if (nanos > longestNanos) {
                slowest = quota;
                longestNanos = nanos;
            }
        }
        return new Rejection(
                Reason.QUOTA_EXCEEDED,
                Duration.ofNanos(longestNanos),
                new Rejection.SpentQuota(slowest.name(), slowest.rate()));
    }

    private Bucket bucket(Quota quota, String key) {
        return quota.perKey()
                ? keyed.get(new Key(quota.name(), bounded(key)), unused -> newBucket(quota.rate()))
                : shared.computeIfAbsent(quota, unused -> newBucket(quota.rate()));
    }

    private Bucket newBucket(Rate rate) {
        return Bucket.builder()
                .addLimit(limit -> limit.capacity(rate.amount()).refillGreedy(rate.amount(), rate.period()))
                .withCustomTimePrecision(clock)
                .build();
    }

    private static String bounded(String key) {
        if (key.length() <= LONGEST_PLAIN_KEY) {
            return key;
        }
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }

    /** Bucket4j compares readings directly, so it must not see the counter wrap. */
    private static TimeMeter clockFromZero(Time time) {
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
}
