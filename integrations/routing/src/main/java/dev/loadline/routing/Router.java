package dev.loadline.routing;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Checks;
import dev.loadline.retry.Replicas;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the server for a key, with no lock and no network. Give it to a destination, so that it hears how calls end
 * and can steer around trouble. Thread-safe.
 *
 * <pre>{@code
 * Caller caller = Caller.builder().destination("cache", to -> to.replicas(router)).build();
 * String value = caller.to("cache").repeatable().callOn(key, server -> fetch(server, key));
 * }</pre>
 */
public final class Router implements Replicas, AutoCloseable {
    private final Time time;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile @Nullable Latest<Table> tables;
    private volatile Chooser chooser;

    Router(Table table, Time time) {
        this.time = time;
        this.chooser = new Chooser(table, null, time);
    }

    /** Follows the group's table, and keeps the last one while ZooKeeper is gone. Waits up to 5 seconds for the first. */
    public static Router of(Coordination group) {
        Router router = new Router(Table.EMPTY, Time.system());
        router.tables =
                new Latest<>(group.watch(Coordination.Node.TABLE, router::refresh), Format::readTable, Table.EMPTY);
        router.refresh();
        return router;
    }

    /** For a fixed list of {@code host:port}, in any order. Keys are spread evenly, and never moved. */
    public static Router ofServers(String... addresses) {
        Checks.require(addresses.length > 0, "name at least one server");
        List<Server> servers = Stream.of(addresses)
                .map(Server::checked)
                .distinct()
                .sorted()
                .map(address -> new Server(address, 0))
                .toList();
        return new Router(Table.even(1, false, servers), Time.system());
    }

    private void refresh() {
        lock.lock();
        try {
            Latest<Table> feed = tables;
            Table table = feed == null ? chooser.table : feed.get();
            if (table != chooser.table) {
                chooser = new Chooser(table, chooser, time);
            }
        } finally {
            lock.unlock();
        }
    }

    /**
     * The {@code host:port} for this key now.
     *
     * @throws RejectedException while no server is known
     */
    public String serverFor(String key) {
        Replica chosen = chooser.choose(requireNonNull(key), List.of(), List.of());
        if (chosen == null) {
            throw new RejectedException(new Rejection(Reason.NO_SERVER));
        }
        return chosen.address;
    }

    @Override
    public Pick pick(@Nullable String key, List<String> tried) {
        Chooser now = chooser;
        List<String> open = new ArrayList<>();
        for (Replica chosen; (chosen = now.choose(key, tried, open)) != null; open.add(chosen.address)) {
            Pick pick = chosen.tryPick(now.hasAlternative(key, tried.size() + open.size() + 1));
            if (pick != null) {
                return pick;
            }
        }
        throw new RejectedException(new Rejection(open.isEmpty() ? Reason.NO_SERVER : Reason.CIRCUIT_OPEN));
    }

    /** Stops following the table. */
    @Override
    public void close() {
        Latest<Table> feed = tables;
        if (feed != null) {
            feed.close();
        }
    }
}
