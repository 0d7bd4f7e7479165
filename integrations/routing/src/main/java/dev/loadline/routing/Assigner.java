package dev.loadline.routing;

import dev.loadline.core.Time;
import java.time.Clock;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One term of the elected server: it publishes tables, and says when each is settled.
 *
 * <p>A table is settled once every member has reported that it follows it, and any member that vanished has had time
 * to let its lease run out. That is a fact whoever states it, and tables are written by compare-and-set. So a deposed
 * assigner that does not know it yet does no harm.
 */
final class Assigner {
    private static final Logger LOG = LoggerFactory.getLogger(Shard.class);

    private final Coordination.Seat seat;
    private final Time time;
    private final long periodNanos;
    private final long termStartNanos;

    /** A lease, and a tenth more for clocks that run at different speeds. */
    private final long leaseEndNanos;

    private Coordination.@Nullable Stamped stored;
    private Table table;
    private Progress progress = Progress.NONE;
    private @Nullable Map<Server, Report> members;
    private long leasesEndAtNanos;
    private long balancedAtNanos;

    /** Throws if the stored table cannot be read, so that one of a later format is never overwritten. */
    Assigner(Coordination coordination, Coordination.Seat seat, Time time) throws Exception {
        this.seat = seat;
        this.time = time;
        this.periodNanos = coordination.period.toNanos();
        this.leaseEndNanos = coordination.lease.toNanos() * 11 / 10;
        this.stored = seat.readTable();
        this.table = stored == null ? Table.EMPTY : Format.readTable(stored.bytes());
        this.termStartNanos = time.nanos();
        this.balancedAtNanos = termStartNanos;
    }

    /** Returns false if another assigner has written, which ends this term. */
    boolean step() throws Exception {
        Map<Server, Report> staying = readMembers();
        if (staying.isEmpty()) {
            return true;
        }
        if (staying.values().stream().anyMatch(report -> report.version() > table.version)) {
            // ZooKeeper has gone back in time, so nobody knows who has what. If only this assigner has, its write
            // fails.
            table = Table.EMPTY;
        }
        boolean followed = staying.values().stream().allMatch(report -> report.version() == table.version);
        if (followed
                && progress.settled() < table.version
                && (!table.exclusive || time.nanos() - leasesEndAtNanos >= 0)) {
            publish(new Progress(table.version, progress.loads()));
        }
        Balancer.Goal goal = goal(staying);
        if (time.nanos() - termStartNanos < leaseEndNanos && 2 * goal.servers().size() < table.servers.size()) {
            // After a partition, the first server back must not take every key.
            return true;
        }
        boolean due = followed
                && progress.settled() == table.version
                && time.nanos() - balancedAtNanos >= 2 * periodNanos
                && staying.values().stream().allMatch(report -> report.usage().nanos() > periodNanos / 2);
        return (!due && goal.servers().equals(table.servers) && goal.exclusive() == table.exclusive)
                || balance(staying.values(), goal, due);
    }

    /** Returns those that are not leaving. */
    private Map<Server, Report> readMembers() throws Exception {
        Map<Server, Report> now = new HashMap<>();
        for (Coordination.Stamped member : seat.members()) {
            Report report = Format.readReport(member.bytes());
            if (!report.leaving()) {
                now.put(new Server(report.address(), member.stamp()), report);
            } else if (members != null) {
                members.remove(new Server(report.address(), member.stamp()));
            }
        }
        // At the start of a term, anybody may just have vanished.
        if (members == null || !now.keySet().containsAll(members.keySet())) {
            leasesEndAtNanos = time.nanos() + leaseEndNanos;
        }
        members = now;
        return now;
    }

    private Balancer.Goal goal(Map<Server, Report> staying) {
        Map<String, Server> newest = new TreeMap<>();
        staying.keySet()
                .forEach(server -> newest.merge(
                        server.address(), server, BinaryOperator.maxBy(Comparator.comparingLong(Server::incarnation))));
        // Fences must go on rising, even if ZooKeeper has lost the table and every server has restarted.
        long version = Math.max(
                Math.max(table.version, Clock.systemUTC().millis()),
                staying.values().stream().mapToLong(Report::version).max().orElseThrow());
        return new Balancer.Goal(
                version + 1, staying.values().stream().anyMatch(Report::exclusive), List.copyOf(newest.values()));
    }

    /** @param complete every report is fresh, so that few requests mean little traffic */
    private boolean balance(Collection<Report> reports, Balancer.Goal goal, boolean complete) throws Exception {
        balancedAtNanos = time.nanos();
        double[] loads = new double[table.size()];
        Map<String, Double> byServer = new TreeMap<>();
        long requests = 0;
        for (Report report : reports) {
            Usage usage = report.usage();
            if (report.version() == table.version && usage.nanos() > periodNanos / 2) {
                requests += usage.requests();
                usage.costs().forEach((slice, cost) -> {
                    loads[slice] += (double) cost / (double) usage.nanos();
                    byServer.merge(report.address(), (double) cost / (double) usage.nanos(), Double::sum);
                });
            }
        }
        double mean = Arrays.stream(loads).sum() / reports.size();
        byServer.replaceAll((address, load) -> load / mean);
        // Even if nothing has changed, since a deposed assigner may have written over it.
        publish(new Progress(progress.settled(), byServer));

        Table next = Balancer.next(table, loads, complete ? requests : Balancer.UNMEASURED, goal);
        if (next == table) {
            return true;
        }
        stored = seat.writeTable(Format.write(next), stored);
        if (stored != null && !next.servers.equals(table.servers)) {
            LOG.info("Routing table {} has {} server(s)", next.version, next.servers.size());
        }
        table = next;
        return stored != null;
    }

    private void publish(Progress next) throws Exception {
        seat.writeProgress(Format.write(next));
        progress = next;
    }
}
