package dev.loadline.limiter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.loadline.core.Rate;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.Time;
import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.TimeMeter;
import io.github.bucket4j.TokensInheritanceStrategy;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The token buckets of all quotas. Thread-safe. Memory is bounded however many keys arrive: the table holds a fixed
 * number, long keys are stored as digests, and eviction favours frequent keys, so that a flood of new ones does not
 * refill a heavy user's bucket.
 */
public final class QuotaTable {
    private static final int LONGEST_PLAIN_KEY = 64;

    private final TimeMeter clock;
    private final Cache<Key, Account> keyed;
    private final Map<String, Account> shared = new ConcurrentHashMap<>();

    /** By quota, once the settings have changed. A request under way may still name an earlier rate. */
    private volatile Map<String, Rate> rates = Map.of();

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

    /** Applies these quotas' rates to their buckets at once. Each bucket stays as full, in proportion, as it was. */
    public void reconfigure(int maxKeys, List<Quota> quotas) {
        Map<String, Rate> next = quotas.stream().collect(Collectors.toMap(Quota::name, Quota::rate));
        rates = next;
        keyed.policy().eviction().orElseThrow().setMaximum(maxKeys);
        shared.forEach((quota, account) -> account.follow(quota));
        keyed.asMap().forEach((key, account) -> account.follow(key.quota()));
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
        Account account = quota.perKey()
                ? keyed.get(new Key(quota.name(), bounded(key)), unused -> new Account(quota.rate()))
                : shared.computeIfAbsent(quota.name(), unused -> new Account(quota.rate()));
        if (!account.rate.equals(quota.rate())) {
            account.follow(quota.name());
        }
        return account.bucket;
    }

    private static Bandwidth bandwidth(Rate rate) {
        return Bandwidth.builder()
                .capacity(rate.amount())
                .refillGreedy(rate.amount(), rate.period())
                .build();
    }

    private final class Account {
        final Bucket bucket;
        volatile Rate rate;

        Account(Rate rate) {
            this.rate = rate;
            this.bucket = Bucket.builder()
                    .addLimit(bandwidth(rate))
                    .withCustomTimePrecision(clock)
                    .build();
        }

        void follow(String quota) {
            Rate latest = rates.get(quota);
            if (latest != null && !latest.equals(rate)) {
                bucket.replaceConfiguration(
                        BucketConfiguration.builder()
                                .addLimit(bandwidth(latest))
                                .build(),
                        TokensInheritanceStrategy.PROPORTIONALLY);
                rate = latest;
            }
        }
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
