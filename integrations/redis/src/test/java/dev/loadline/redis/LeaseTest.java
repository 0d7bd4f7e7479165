package dev.loadline.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.Rate;
import dev.loadline.limiter.Fleet;
import dev.loadline.testkit.VirtualTime;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.TimeMeter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Instances and their ledger in virtual time, with a millisecond each way. */
class LeaseTest {
    private static final long MILLI = 1_000_000;

    private final VirtualTime time = new VirtualTime();
    private final Random random = new Random(1);
    private final List<Lease> instances = new ArrayList<>();
    private Bucket bucket;
    private boolean reachable = true;
    private boolean busy;
    private int charges;
    private int offered;

    private void start(int count, String quota) {
        Rate rate = Rate.parse(quota).orElseThrow();
        bucket = Bucket.builder()
                .addLimit(limit -> limit.capacity(rate.amount()).refillGreedy(rate.amount(), rate.period()))
                .withCustomTimePrecision(new TimeMeter() {
                    @Override
                    public long currentTimeNanos() {
                        return time.elapsed().toNanos();
                    }

                    @Override
                    public boolean isWallClockBased() {
                        return false;
                    }
                })
                .build();
        Ledger ledger = new Ledger() {
            @Override
            public Fleet.State state() {
                return new Fleet.State(reachable, count);
            }

            @Override
            public CompletionStage<Long> charge(String id, Rate rate, long tokens) {
                if (busy) {
                    return null;
                }
                charges++;
                CompletableFuture<Long> reply = new CompletableFuture<>();
                time.schedule(MILLI, () -> {
                    if (tokens > 0) {
                        bucket.consumeIgnoringRateLimits(tokens);
                    } else if (tokens < 0) {
                        bucket.addTokens(-tokens);
                    }
                    long left = bucket.asVerbose()
                            .getAvailableTokens()
                            .getDiagnostics()
                            .calculateFullRefillingTime();
                    time.schedule(MILLI, () -> reply.complete(left));
                });
                return reply;
            }
        };
        for (int i = 0; i < count; i++) {
            instances.add(new Lease("key", rate, ledger, time));
        }
    }

    /** Poisson arrivals, of which each instance gets most of what the ones before it leave. Returns how many passed. */
    private int offer(double perSecond, int seconds, double skew) {
        int admitted = 0;
        Duration end = time.elapsed().plusSeconds(seconds);
        while (time.elapsed().compareTo(end) < 0) {
            int at = skew == 0 ? random.nextInt(instances.size()) : 0;
            while (skew > 0 && at < instances.size() - 1 && random.nextDouble() > skew) {
                at++;
            }
            offered++;
            admitted += instances.get(at).tryTake() ? 1 : 0;
            time.advance(Duration.ofNanos((long) (-Math.log(random.nextDouble()) * 1e9 / perSecond)));
        }
        return admitted;
    }

    @ParameterizedTest
    @CsvSource({
        "3, 1000/s, 2000, 30, 0.8, 31000", "3, 1000/s, 1100, 30, 0.8, 31000", "3, 1000/s, 20000, 30, 0, 31000",
        "20, 1000/s, 3000, 30, 0.2, 31000", "3, 50/s, 200, 60, 0.8, 3050", "3, 10/100ms, 500, 60, 0.5, 6010",
        "3, 10000/1h, 1000, 60, 0.8, 10167", "5, 5/1m, 1, 3600, 0, 305"
    })
    void theFleetAdmitsItsQuota(int count, String quota, int perSecond, int seconds, double skew, int allowed) {
        start(count, quota);
        assertThat(offer(perSecond, seconds, skew)).isBetween(allowed * 97 / 100, allowed * 103 / 100);
    }

    @ParameterizedTest
    @CsvSource({
        "3, 1000/s, 850, 0.8",
        "20, 1000/s, 850, 0",
        "3, 100/s, 60, 0.8",
        "3, 100000/1h, 1000, 0.5",
        "10, 1000/1m, 15, 0"
    })
    void trafficWithinTheQuotaIsNeverRefused(int count, String quota, int perSecond, double skew) {
        start(count, quota);
        assertThat(offer(perSecond, 60, skew)).isEqualTo(offered);
    }

    @ParameterizedTest
    @ValueSource(ints = {500, 1000, 5000})
    void aBusyKeyIsChargedInBatches(int perSecond) {
        start(3, "1000/s");
        offer(perSecond, 30, 0.8);
        assertThat(charges).isLessThan(offered / 50);
    }

    @Test
    void aBurstOnANewKeyPassesOnCreditAndIsPaidFor() {
        start(3, "5/1m");
        assertThat(IntStream.range(0, 9).filter(i -> instances.get(0).tryTake()))
                .hasSize(5);
        time.advance(Duration.ofSeconds(3));
        assertThat(bucket.getAvailableTokens()).isZero();
    }

    @Test
    void retryAfterIsWhenTheNextWillPass() {
        start(1, "2/1m");
        offer(10, 3, 0);
        Lease lease = instances.get(0);
        time.advance(Duration.ofNanos(lease.nanosToNext()));
        assertThat(time.elapsed().toSeconds()).isEqualTo(30);
        assertThat(lease.tryTake()).isTrue();
        assertThat(lease.tryTake()).isFalse();
    }

    @Test
    void unspentTokensGoBackAndLeaveNoTimer() {
        start(3, "10000/1000d");
        int admitted = offer(1000, 2, 0.5);
        instances.get(0).giveBack();
        assertThat(bucket.getAvailableTokens()).isLessThan(10000 - admitted);
        time.advance(Duration.ofSeconds(10));
        assertThat(bucket.getAvailableTokens()).isEqualTo(10000 - admitted + 1);
        assertThat(time.pendingTasks()).isZero();
    }

    @Test
    void aDebtThatCouldNotBePaidIsPaidLater() {
        start(1, "100/1000d");
        busy = true;
        int admitted = offer(10, 3, 0);
        busy = false;
        admitted += offer(1, 1, 0);
        time.advance(Duration.ofSeconds(10));
        assertThat(bucket.getAvailableTokens()).isEqualTo(100 - admitted);
    }

    @Test
    void withoutTheLedgerEachKeepsToItsShareAndThenRejoins() {
        start(3, "1000/s");
        offer(6000, 5, 0);
        reachable = false;
        int before = charges;
        assertThat(offer(6000, 10, 0)).isBetween(9500, 10500);
        assertThat(offer(6000, 10, 1)).isBetween(3200, 3500);
        assertThat(charges).isEqualTo(before);
        reachable = true;
        assertThat(offer(6000, 10, 1)).isBetween(9500, 11500);
    }

    @Test
    void aShareOfLessThanOneTokenStillPassesNowAndThen() {
        start(10, "5/1m");
        reachable = false;
        assertThat(offer(5, 3600, 0)).isBetween(290, 315);
    }
}
