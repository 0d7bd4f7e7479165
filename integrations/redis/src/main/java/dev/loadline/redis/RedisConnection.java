package dev.loadline.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.core.Rate;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.TimeMeter;
import io.github.bucket4j.VerboseResult;
import io.github.bucket4j.distributed.AsyncVerboseBucket;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.AsyncProxyManager;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.codec.RedisCodec;
import io.lettuce.core.codec.StringCodec;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** What a fleet stores in Redis, over one connection. Every key expires by itself. */
final class RedisConnection implements AutoCloseable {
    /** Instances that have been silent for longer are not counted. */
    static final Duration MEMBERSHIP = Duration.ofSeconds(5);

    private static final String CHECK_IN = """
            local time = redis.call('TIME')
            local now = time[1]
            redis.call('ZADD', KEYS[1], now, ARGV[1])
            redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now - ARGV[2])
            redis.call('EXPIRE', KEYS[1], ARGV[2])
            return {redis.call('ZCARD', KEYS[1]), now * 1000 + time[2] / 1000}""";

    private final StatefulRedisConnection<String, byte[]> connection;
    private final AsyncProxyManager<String> buckets;
    private final String prefix;
    private volatile long clockOffsetNanos;

    /** Blocks until connected. */
    RedisConnection(RedisClient client, String fleet) {
        this.connection = client.connect(RedisCodec.of(StringCodec.UTF8, ByteArrayCodec.INSTANCE));
        this.prefix = "loadline:v1:" + fleet + ":";
        this.buckets = Bucket4jLettuce.casBasedBuilder(connection)
                .clientClock(new ServerClock())
                .expirationAfterWrite(
                        ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(Duration.ofSeconds(1)))
                .build()
                .asAsync();
    }

    /** Says that this instance is alive, and returns how many are. Blocks. */
    int checkIn(String instance) {
        List<Long> reply = connection
                .sync()
                .eval(
                        CHECK_IN,
                        ScriptOutputType.MULTI,
                        new String[] {prefix + "instances"},
                        instance.getBytes(UTF_8),
                        Long.toString(MEMBERSHIP.toSeconds()).getBytes(UTF_8));
        clockOffsetNanos = TimeUnit.MILLISECONDS.toNanos(reply.get(1)) - System.nanoTime();
        return reply.get(0).intValue();
    }

    /** The rate is part of the key, so instances with different settings never fight over a bucket. */
    CompletableFuture<Long> charge(String id, Rate rate, long tokens) {
        AsyncVerboseBucket bucket = buckets.builder()
                .build(
                        prefix + rate.amount() + "/" + rate.period() + ":" + id,
                        () -> CompletableFuture.completedFuture(configuration(rate)))
                .asVerbose();
        CompletableFuture<? extends VerboseResult<?>> result = tokens > 0
                ? bucket.consumeIgnoringRateLimits(tokens)
                : tokens < 0 ? bucket.addTokens(-tokens) : bucket.getAvailableTokens();
        return result.thenApply(after -> after.getDiagnostics().calculateFullRefillingTime());
    }

    private static BucketConfiguration configuration(Rate rate) {
        return BucketConfiguration.builder()
                .addLimit(limit -> limit.capacity(rate.amount()).refillGreedy(rate.amount(), rate.period()))
                .build();
    }

    @Override
    public void close() {
        connection.close();
    }

    /** On their own clocks, an instance that is ahead would stop the refill for the others. */
    private final class ServerClock implements TimeMeter {
        @Override
        public long currentTimeNanos() {
            return System.nanoTime() + clockOffsetNanos;
        }

        @Override
        public boolean isWallClockBased() {
            return true;
        }
    }
}
