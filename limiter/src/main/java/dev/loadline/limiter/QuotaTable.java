package dev.loadline.limiter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.loadline.core.Rate;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.Time;
import io.github.bucket4j.TimeMeter;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

    private volatile @Nullable Fleet fleet;

    private record Key(String quota, String key) {}

    public QuotaTable(int maxKeys, Time time) {
        this.clock = LocalTokens.clockFromZero(time);
        this.keyed = Caffeine.newBuilder()
                .maximumSize(maxKeys)
                .executor(Runnable::run)
                .build();
    }

    /** Takes a token from each quota, or from none. Returns null if it took them. */
    public @Nullable Rejection tryTake(List<Quota> quotas, String key) {
        for (int i = 0; i < quotas.size(); i++) {
            if (!tokens(quotas.get(i), key).tryTake()) {
                giveBack(quotas.subList(0, i), key);
                return rejection(quotas.subList(i, quotas.size()), key);
            }
        }
        return null;
    }

    /** Undoes a {@link #tryTake} whose request never ran. */
    public void giveBack(List<Quota> quotas, String key) {
        for (Quota quota : quotas) {
            tokens(quota, key).giveBack();
        }
    }

    /** Applies these quotas' rates to their buckets at once. Each local bucket stays as full, in proportion, as it was. */
    public void reconfigure(int maxKeys, List<Quota> quotas) {
        Map<String, Rate> next = quotas.stream().collect(Collectors.toMap(Quota::name, Quota::rate));
        rates = next;
        keyed.policy().eviction().orElseThrow().setMaximum(maxKeys);
        shared.values().forEach(Account::follow);
        keyed.asMap().values().forEach(Account::follow);
    }

    /** From now on the buckets are this fleet's, or with null this process's. Closes the fleet that it replaces. */
    public void share(@Nullable Fleet next) {
        Fleet before = fleet;
        fleet = next;
        if (before != null) {
            before.close();
        }
    }

    /** Empty while the buckets are this process's alone. */
    public Optional<Fleet.State> fleet() {
        return Optional.ofNullable(fleet).map(Fleet::state);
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
            long nanos = tokens(quota, key).nanosToNext();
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

    private Tokens tokens(Quota quota, String key) {
        Account account = quota.perKey()
                ? keyed.get(
                        new Key(quota.name(), key.length() <= LONGEST_PLAIN_KEY ? key : digest(key)),
                        bounded -> new Account(bounded, quota.rate()))
                : shared.computeIfAbsent(quota.name(), name -> new Account(new Key(name, ""), quota.rate()));
        if (!account.rate.equals(quota.rate()) || account.home != fleet) {
            account.follow();
        }
        return account.tokens;
    }

    private final class Account {
        private final Key key;
        volatile Rate rate;
        volatile @Nullable Fleet home = fleet;
        volatile Tokens tokens;

        Account(Key key, Rate rate) {
            this.key = key;
            this.rate = rate;
            this.tokens = open(key, rate, home);
        }

        void follow() {
            synchronized (this) {
                Rate latest = rates.getOrDefault(key.quota(), rate);
                Fleet now = fleet;
                if (latest.equals(rate) && now == home) {
                    return;
                }
                if (now == null && tokens instanceof LocalTokens local) {
                    local.change(latest);
                } else {
                    tokens = open(key, latest, now);
                }
                rate = latest;
                home = now;
            }
        }
    }

    /** A key may be a secret, such as an API key, so it leaves the process only as a digest. */
    private Tokens open(Key key, Rate rate, @Nullable Fleet home) {
        return home == null ? new LocalTokens(rate, clock) : home.open(key.quota() + ":" + digest(key.key()), rate);
    }

    private static String digest(String key) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }
}
