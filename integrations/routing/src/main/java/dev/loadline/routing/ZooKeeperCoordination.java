package dev.loadline.routing;

import dev.loadline.core.internal.Checks;
import dev.loadline.core.internal.Labels;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.imps.CuratorFrameworkState;
import org.apache.curator.framework.recipes.cache.ChildData;
import org.apache.curator.framework.recipes.cache.CuratorCache;
import org.apache.curator.framework.recipes.cache.CuratorCacheListener;
import org.apache.curator.utils.PathUtils;
import org.apache.curator.utils.ZKPaths;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Under its path: {@code table}, {@code progress}, an ephemeral node for each of the {@code members}, and the {@code assigner}'s latch. */
final class ZooKeeperCoordination extends Coordination {
    private static final long FIRST_READ_SECONDS = 5;

    private final CuratorFramework client;
    private final String root;

    ZooKeeperCoordination(CuratorFramework client, String root) {
        super(Duration.ofSeconds(1), Duration.ofSeconds(5));
        Checks.require(client.getState() == CuratorFrameworkState.STARTED, "start the Curator client first");
        this.client = client;
        this.root = PathUtils.validatePath(root);
    }

    static String path(String root, Node node) {
        return ZKPaths.makePath(root, Labels.of(node));
    }

    /** Waits a little for the first value, so that a new router can route. */
    @Override
    Feed watch(Node node, Runnable onChange) {
        String path = path(root, node);
        CountDownLatch read = new CountDownLatch(1);
        CuratorCache cache = CuratorCache.build(client, path, CuratorCache.Options.SINGLE_NODE_CACHE);
        cache.listenable()
                .addListener(CuratorCacheListener.builder()
                        .forAll((type, before, after) -> onChange.run())
                        .forInitialized(read::countDown)
                        .build());
        cache.start();
        try {
            if (node == Node.TABLE && !read.await(FIRST_READ_SECONDS, TimeUnit.SECONDS)) {
                LoggerFactory.getLogger(Coordination.class)
                        .warn("ZooKeeper has not answered for {}. Routing begins when it does", path);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return new Feed() {
            @Override
            public byte @Nullable [] bytes() {
                return cache.get(path).map(ChildData::getData).orElse(null);
            }

            @Override
            public void close() {
                cache.close();
            }
        };
    }

    @Override
    Seat seat(Runnable onChange) {
        return new ZooKeeperSeat(client, root, onChange);
    }
}
