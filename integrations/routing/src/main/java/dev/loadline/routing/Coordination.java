package dev.loadline.routing;

import java.time.Duration;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.jspecify.annotations.Nullable;

/** Where a group of servers and its clients meet. One may serve any number of shards and routers. */
public abstract class Coordination {
    /** How often servers report. */
    final Duration period;

    /** How long a report lets an exclusive owner go on claiming. Zero where a member cannot be lost without knowing. */
    final Duration lease;

    Coordination(Duration period, Duration lease) {
        this.period = period;
        this.lease = lease;
    }

    /** Under this path, which is the group's alone. The client must be started, and stays yours to close. */
    public static Coordination zooKeeper(CuratorFramework client, String path) {
        return new ZooKeeperCoordination(client, path);
    }

    /** For shards and routers in one JVM, as in tests. It runs ten times as fast. */
    public static Coordination inProcess() {
        return new LocalCoordination();
    }

    /** The callback runs on any thread whenever something may have changed, and must not block. */
    abstract Feed watch(Node node, Runnable onChange);

    abstract Seat seat(Runnable onChange);

    enum Node {
        TABLE,
        PROGRESS
    }

    /** The latest known value of one node. */
    interface Feed extends AutoCloseable {
        /** The same array until it changes. */
        byte @Nullable [] bytes();

        @Override
        void close();
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Stamped(byte[] bytes, long stamp) {}

    /** One server's membership, and its turn as the assigner. Used by one thread. */
    interface Seat {
        /** Joins, in place of any earlier membership. Returns the incarnation. */
        long join(byte[] report) throws Exception;

        /** Returns false if the membership has ended. */
        boolean report(byte[] report) throws Exception;

        /** Also stands for election, if it is not yet doing so. */
        boolean isAssigner() throws Exception;

        /** Lets another server be the assigner. */
        default void stepDown() {}

        /** Steps down and ends the membership, if a lease makes that safe. Callable from any thread. */
        default void resign() {}

        /** Every member that there is now, stamped with its incarnation. Reports may lag. */
        List<Stamped> members() throws Exception;

        @Nullable
        Stamped readTable() throws Exception;

        /** Returns null, and writes nothing, if the table is no longer the one before. */
        @Nullable
        Stamped writeTable(byte[] table, @Nullable Stamped before) throws Exception;

        void writeProgress(byte[] progress) throws Exception;

        void close();
    }
}
