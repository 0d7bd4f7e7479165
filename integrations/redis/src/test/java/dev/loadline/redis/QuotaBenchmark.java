package dev.loadline.redis;

import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/** Three gates with one quota and a real server, through its death, a freeze and its return. */
public final class QuotaBenchmark {
    private static final int QUOTA = 1000;
    private static final int SECONDS = 10;

    private final RedisServer redis;
    private final Instances fleet;
    private final Random random = new Random(1);

    private QuotaBenchmark(RedisServer redis, Instances fleet) {
        this.redis = redis;
        this.fleet = fleet;
    }

    public static void main(String[] arguments) throws Exception {
        try (RedisServer redis = new RedisServer();
                Instances fleet = new Instances(3, redis.address(), QUOTA + "/s")) {
            fleet.awaitState(true);
            new QuotaBenchmark(redis, fleet).run();
        }
    }

    private void run() throws Exception {
        System.out.printf(
                "One key, %d/s, three instances, %d s a row. A second tenant sends 200/s, evenly.%n%n", QUOTA, SECONDS);
        System.out.println(
                "| Redis | Offered | Split | Admitted / quota | Requests per round trip | Longest admission | Second tenant refused |");
        System.out.println("|---|---|---|---|---|---|---|");
        row("warming up", 2, 80, 15, true);
        row("up", 2, 80, 15, true);
        row("up", 5, 80, 15, true);
        row("up", 1.1, 80, 15, true);
        row("up", 0.8, 80, 15, true);
        for (int[] split : new int[][] {{80, 15}, {34, 33}}) {
            row("up", 5, split[0], split[1], true);
            redis.kill();
            row("killed", 5, split[0], split[1], false);
            redis.start();
            row("back", 5, split[0], split[1], false);
            redis.signal("STOP");
            row("frozen", 5, split[0], split[1], false);
            redis.signal("CONT");
            row("back", 5, split[0], split[1], false);
        }
        System.out.printf("%nAdmit and release, 1 thread, one key, a quota that is never spent:%n");
        for (int round = 0; round < 3; round++) {
            System.out.printf("  local %.0f ns, shared %.0f ns%n", cost("none"), cost(redis.address() + "?fleet=cost"));
        }
    }

    private void row(String state, double load, int first, int second, boolean countTrips) {
        long tripsBefore = countTrips ? roundTrips() : 0;
        int requests = (int) (load * QUOTA * SECONDS);
        int admitted = 0;
        int quietSent = 0;
        int quietRefused = 0;
        long longestNanos = 0;
        long startNanos = System.nanoTime();
        for (int i = 0; i < requests; i++) {
            LockSupport.parkNanos(startNanos + (long) (i * 1e9 / (load * QUOTA)) - System.nanoTime());
            int draw = random.nextInt(100);
            long beforeNanos = System.nanoTime();
            admitted += fleet.admits(draw < first ? 0 : draw < first + second ? 1 : 2, "busy") ? 1 : 0;
            longestNanos = Math.max(longestNanos, System.nanoTime() - beforeNanos);
            if (quietSent < i * 200.0 / (load * QUOTA)) {
                quietRefused += fleet.admits(quietSent++ % 3, "quiet") ? 0 : 1;
            }
        }
        double seconds = (double) (System.nanoTime() - startNanos) / 1e9;
        System.out.printf(
                "| %s | %.1fx | %d/%d/%d | %.3f | %s | %.1f ms | %d of %d |%n",
                state,
                load,
                first,
                second,
                100 - first - second,
                admitted / seconds / QUOTA,
                countTrips ? requests / (roundTrips() - tripsBefore) : "",
                (double) longestNanos / 1e6,
                quietRefused,
                quietSent);
    }

    /** As the server counts them: all that it read, for both tenants and for checking in. */
    private long roundTrips() {
        return Long.parseLong(
                redis.ask(it -> it.info("stats")).replaceFirst("(?s).*total_reads_processed:(\\d+).*", "$1"));
    }

    private static double cost(String address) {
        try (Instances one = new Instances(1, address, "500000000/s")) {
            if (!address.equals("none")) {
                one.awaitState(true);
            }
            int admitted = 0;
            long startNanos = System.nanoTime();
            while (admitted < 5_000_000) {
                admitted += one.admits(0, "key") ? 1 : 0;
            }
            return (double) (System.nanoTime() - startNanos) / admitted;
        }
    }
}
