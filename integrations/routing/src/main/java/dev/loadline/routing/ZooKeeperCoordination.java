package dev.loadline.routing;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Checks;
import dev.loadline.core.Faults;
import dev.loadline.core.Labels;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.imps.CuratorFrameworkState;
import org.apache.curator.framework.recipes.cache.ChildData;
import org.apache.curator.framework.recipes.cache.CuratorCache;
import org.apache.curator.framework.recipes.cache.CuratorCacheListener;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.LeaderLatchListener;
import org.apache.curator.utils.PathUtils;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Under its path: {@code table}, {@code progress}, an ephemeral node for each of the {@code members}, and the {@code assigner}'s latch. */
final class ZooKeeperCoordination extends Coordination {
    private static final long FIRST_READ_SECONDS = 5;

    /** ZooKeeper drops the connection of a client that sends more than 1 MiB. */
    private static final int LARGEST_TABLE = 1_000_000;

    private final CuratorFramework client;
    private final String root;

    ZooKeeperCoordination(CuratorFramework client, String root) {
        super(Duration.ofSeconds(1), Duration.ofSeconds(5));
        Checks.require(client.getState() == CuratorFrameworkState.STARTED, "start the Curator client first");
        this.client = client;
        this.root = PathUtils.validatePath(root);
    }

    private String path(Node node) {
        return ZKPaths.makePath(root, Labels.of(node));
    }

    /** Waits a little for the first value, so that a new router can route. */
    @Override
    Feed watch(Node node, Runnable onChange) {
        String path = path(node);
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
        return new ZooKeeperSeat(onChange);
    }

    private final class ZooKeeperSeat implements Seat {
        private final String members = ZKPaths.makePath(root, "members");
        private final AtomicReference<@Nullable LeaderLatch> latch = new AtomicReference<>();
        private final Faults faults = new Faults(Shard.class, "Leaving the group");
        private final Runnable onChange;
        private volatile @Nullable String own;
        private long incarnation;

        /** Only the assigner watches the reports. */
        private @Nullable CuratorCache reports;

        ZooKeeperSeat(Runnable onChange) {
            this.onChange = onChange;
        }

        private LeaderLatch stand() throws Exception {
            LeaderLatch next = new LeaderLatch(client, ZKPaths.makePath(root, "assigner"));
            next.addListener(new LeaderLatchListener() {
                @Override
                public void isLeader() {
                    onChange.run();
                }

                @Override
                public void notLeader() {}
            });
            next.start();
            latch.set(next);
            return next;
        }

        /** The incarnation is the node's creation, so no retry can bring an ended one back. */
        @Override
        public long join(byte[] report) throws Exception {
            String before = own;
            own = ZKPaths.makePath(members, UUID.randomUUID().toString());
            Stat stat = new Stat();
            try {
                client.create()
                        .idempotent()
                        .storingStatIn(stat)
                        .creatingParentContainersIfNeeded()
                        .withMode(CreateMode.EPHEMERAL)
                        .forPath(own, report);
            } finally {
                delete(before);
            }
            incarnation = stat.getCzxid();

            return incarnation;
        }

        private void delete(@Nullable String path) {
            try {
                if (path != null) {
                    client.delete().quietly().guaranteed().inBackground().forPath(path);
                }
            } catch (Exception e) {
                faults.report(e);
            }
        }

        @Override
        public boolean report(byte[] report) throws Exception {
            try {
                Stat stat = client.setData().forPath(requireNonNull(own), report);
                // The node of an earlier session is about to vanish, and its slices with it.
                return stat.getCzxid() == incarnation
                        && stat.getEphemeralOwner()
                                == client.getZookeeperClient().getZooKeeper().getSessionId();
            } catch (KeeperException.NoNodeException e) {
                return false;
            }
        }

        @Override
        public boolean isAssigner() throws Exception {
            LeaderLatch standing = latch.get();
            boolean leads = (standing != null ? standing : stand()).hasLeadership();
            if (!leads) {
                stopWatchingReports();
            }
            return leads;
        }

        private void stopWatchingReports() {
            if (reports != null) {
                reports.close();
                reports = null;
            }
        }

        /** The cache alone might not know a member yet, which would then be taken for gone. */
        @Override
        public List<Stamped> members() throws Exception {
            if (reports == null) {
                reports = CuratorCache.build(client, members);
                reports.listenable().addListener((type, before, after) -> onChange.run());
                reports.start();
            }
            List<Stamped> all = new ArrayList<>();
            for (String name : client.getChildren().forPath(members)) {
                String path = ZKPaths.makePath(members, name);
                ChildData member = reports.get(path).orElse(null);
                member = member != null ? member : read(path);
                if (member != null) {
                    all.add(new Stamped(member.getData(), member.getStat().getCzxid()));
                }
            }
            return all;
        }

        private @Nullable ChildData read(String path) throws Exception {
            try {
                Stat stat = new Stat();
                return new ChildData(
                        path, stat, client.getData().storingStatIn(stat).forPath(path));
            } catch (KeeperException.NoNodeException e) {
                return null;
            }
        }

        @Override
        public @Nullable Stamped readTable() throws Exception {
            ChildData table = read(path(Node.TABLE));
            return table == null
                    ? null
                    : new Stamped(table.getData(), table.getStat().getVersion());
        }

        @Override
        public @Nullable Stamped writeTable(byte[] table, @Nullable Stamped before) throws Exception {
            Checks.require(
                    table.length <= LARGEST_TABLE,
                    "The routing table has " + table.length + " bytes, too many for ZooKeeper; split the group");
            try {
                if (before == null) {
                    client.create().forPath(path(Node.TABLE), table);
                    return new Stamped(table, 0);
                }
                return new Stamped(
                        table,
                        client.setData()
                                .withVersion((int) before.stamp())
                                .forPath(path(Node.TABLE), table)
                                .getVersion());
            } catch (KeeperException.BadVersionException
                    | KeeperException.NodeExistsException
                    | KeeperException.NoNodeException e) {
                return null;
            }
        }

        @Override
        public void writeProgress(byte[] progress) throws Exception {
            client.create().orSetData().forPath(path(Node.PROGRESS), progress);
        }

        @Override
        public void stepDown() {
            LeaderLatch standing = latch.getAndSet(null);
            try {
                if (standing != null) {
                    standing.close();
                }
            } catch (IOException e) {
                faults.report(e);
            }
        }

        @Override
        public void resign() {
            stepDown();
            delete(own);
        }

        @Override
        public void close() {
            stopWatchingReports();
            resign();
        }
    }
}
