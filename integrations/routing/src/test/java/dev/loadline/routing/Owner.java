package dev.loadline.routing;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;

/**
 * An exclusive server that prints each stretch of time for which it held a key: key, fence, from, to. The clock is the
 * machine's, and so the same in every process. Its load is skewed, and moves, so that keys keep changing hands.
 */
public final class Owner {
    static final int KEYS = 40;

    private Owner() {}

    static CuratorFramework connect(String zooKeeper) {
        CuratorFramework curator = CuratorFrameworkFactory.newClient(zooKeeper, 2000, 1000, new RetryOneTime(100));
        curator.start();
        return curator;
    }

    public static void main(String[] arguments) throws Exception {
        Shard shard = Shard.joinExclusive(
                Coordination.zooKeeper(connect(arguments[0]), "/group"), arguments[1], (arrived, left) -> {});
        for (long end = System.nanoTime() + TimeUnit.MINUTES.toNanos(5); end - System.nanoTime() > 0; ) {
            Map<Integer, Shard.Claim> claims = new HashMap<>();
            IntStream.range(0, KEYS)
                    .forEach(key -> shard.claim("key" + key).ifPresent(claim -> claims.put(key, claim)));
            long from = System.nanoTime();
            Thread.sleep(10);
            long to = System.nanoTime();
            StringBuilder lines = new StringBuilder(shard.overview().assigner() ? "assigner " + to + "\n" : "");
            claims.forEach((key, claim) -> {
                shard.record("key" + key, (key + to / 3_000_000_000L) % 5 == 0 ? 20 : 1);
                if (claim.isHeld()) {
                    lines.append(key + " " + claim.fence() + " " + from + " " + to + "\n");
                }
            });
            System.out.print(lines);
        }
    }
}
