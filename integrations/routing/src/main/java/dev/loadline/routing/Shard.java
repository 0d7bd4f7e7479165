package dev.loadline.routing;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One server's part of the key space. Start it once the server takes requests, and {@link #record} each of them.
 * Thread-safe; only starting and closing wait for the network.
 */
public final class Shard implements AutoCloseable {
    private final Member member;

    /** Hears of changes on the shard's own thread, which also reports. So hand anything slow to another. */
    @FunctionalInterface
    public interface Listener {
        /** In exclusive mode, what has left gets no new owner until this returns or the membership has ended. */
        void onChange(KeyRanges arrived, KeyRanges left);
    }

    /** A key that was this server's when the claim was made. */
    public interface Claim {
        /** Whether it has been this server's ever since. */
        boolean isHeld();

        /** In exclusive mode, higher than that of any earlier owner. Have the store refuse writes with a lower one. */
        long fence();
    }

    /** The table as this server knows it. The imbalance is the hottest server's load over the mean, in the last round. */
    public record Overview(
            long version, boolean exclusive, int servers, int slices, double imbalance, boolean assigner) {}

    /** A server's part of the slices and of the keys, with replicated ones shared out, and its load over the mean. */
    public record ServerLoad(String address, double slices, double keys, double load) {}

    private Shard(Member member) {
        this.member = member;
    }

    /** Joins the group. The address is the {@code host:port} at which clients reach this server. */
    public static Shard join(Coordination group, String address, Listener listener) {
        return new Shard(new Member(group, Server.checked(address), false, requireNonNull(listener)));
    }

    /** Like {@link #join}, but each key has at most one owner at a time. It has none during a handover. */
    public static Shard joinExclusive(Coordination group, String address, Listener listener) {
        return new Shard(new Member(group, Server.checked(address), true, requireNonNull(listener)));
    }

    /** Counts a request, whether or not its key is this server's. One without a key belongs to no slice, and is left out. */
    public void record(@Nullable String key) {
        record(key, 1);
    }

    /** Counts a request by its cost, such as the microseconds for which it held a slot. All servers must use one unit. */
    public void record(@Nullable String key, long cost) {
        if (cost < 0) {
            throw new IllegalArgumentException("a cost must not be negative, got " + cost);
        }
        if (key != null) {
            member.record(Keys.hash(key), cost);
        }
    }

    public boolean owns(String key) {
        return member.hasHeld(Keys.hash(key), Long.MAX_VALUE);
    }

    /** Empty if the key is not this server's. A claim holds nothing up, and needs no release. */
    public Optional<Claim> claim(String key) {
        long hash = Keys.hash(key);
        Holdings now = member.holdings();
        long number = now.number;
        long fence = now.table.since(now.table.sliceOf(hash));
        Claim claim = new Claim() {
            @Override
            public boolean isHeld() {
                return member.hasHeld(hash, number);
            }

            @Override
            public long fence() {
                return fence;
            }
        };
        return Optional.of(claim).filter(Claim::isHeld);
    }

    /** For the status view. */
    public Overview overview() {
        Table table = member.holdings().table;
        double imbalance =
                member.progress().loads().values().stream().max(Double::compare).orElse(1.0);
        return new Overview(
                table.version, table.exclusive, table.servers.size(), table.size(), imbalance, member.isAssigner());
    }

    /** For the status view. */
    public List<ServerLoad> servers() {
        Table table = member.holdings().table;
        Map<String, Double> loads = member.progress().loads();
        double[] slices = table.byServer(slice -> 1);
        double[] keys = table.byServer(table::width);
        return IntStream.range(0, keys.length)
                .mapToObj(i -> new ServerLoad(
                        table.servers.get(i).address(),
                        slices[i],
                        keys[i],
                        loads.getOrDefault(table.servers.get(i).address(), 0.0)))
                .toList();
    }

    /** Gives up all keys, and waits up to 3 seconds for the others to take them. Stop the server afterwards. */
    @Override
    public void close() {
        member.leave();
    }
}
