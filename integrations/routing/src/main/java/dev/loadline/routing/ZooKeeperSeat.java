package dev.loadline.routing;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.internal.Checks;
import dev.loadline.core.internal.Faults;
import dev.loadline.routing.Coordination.Node;
import dev.loadline.routing.Coordination.Stamped;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.cache.ChildData;
import org.apache.curator.framework.recipes.cache.CuratorCache;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.LeaderLatchListener;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** A server's ephemeral node and its place in the election. */
final class ZooKeeperSeat implements Coordination.Seat {
    /** ZooKeeper drops the connection of a client that sends more than 1 MiB. */
    private static final int LARGEST_TABLE = 1_000_000;

    private final CuratorFramework client;
    private final String root;
    private final String members;
    private final AtomicReference<@Nullable LeaderLatch> latch = new AtomicReference<>();
    private final Faults faults = new Faults(Shard.class, "Leaving the group");
    private final Runnable onChange;
    private volatile @Nullable String own;
    private long incarnation;

    /** Only the assigner watches the reports. */
    private @Nullable CuratorCache reports;

    ZooKeeperSeat(CuratorFramework client, String root, Runnable onChange) {
        this.client = client;
        this.root = root;
        this.members = ZKPaths.makePath(root, "members");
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
        ChildData table = read(ZooKeeperCoordination.path(root, Node.TABLE));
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
                client.create().forPath(ZooKeeperCoordination.path(root, Node.TABLE), table);
                return new Stamped(table, 0);
            }
            return new Stamped(
                    table,
                    client.setData()
                            .withVersion((int) before.stamp())
                            .forPath(ZooKeeperCoordination.path(root, Node.TABLE), table)
                            .getVersion());
        } catch (KeeperException.BadVersionException
                | KeeperException.NodeExistsException
                | KeeperException.NoNodeException e) {
            return null;
        }
    }

    @Override
    public void writeProgress(byte[] progress) throws Exception {
        client.create().orSetData().forPath(ZooKeeperCoordination.path(root, Node.PROGRESS), progress);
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
