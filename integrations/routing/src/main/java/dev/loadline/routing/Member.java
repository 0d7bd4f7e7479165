package dev.loadline.routing;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Deadline;
import dev.loadline.core.Time;
import dev.loadline.core.internal.DaemonThreads;
import dev.loadline.core.internal.Faults;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One server's dealings with the group, on a thread of its own: it follows the table, reports, and may be the assigner. */
final class Member {
    private static final Duration LEAVING_TIME = Duration.ofSeconds(3);
    private static final Duration LISTENER_TIME = Duration.ofSeconds(10);
    private static final long LEAST_GAP_MILLIS = 5;

    private final Coordination coordination;
    private final String address;
    private final boolean exclusive;
    private final Shard.Listener listener;
    private final Time time = Time.system();
    private final Faults faults = new Faults(Shard.class, "Coordinating with the other servers");
    private final Faults listenerFaults = new Faults(Shard.class, "The shard's listener");
    private final Semaphore news = new Semaphore(0);
    private final Latest<Table> tables;
    private final Latest<Progress> progress;
    private final Coordination.Seat seat;
    private final Thread thread;

    private volatile Holdings holdings = Holdings.NONE;
    private volatile UsageMeter meter = new UsageMeter(Table.EMPTY, time.nanos());
    private volatile long leaseEndsAtNanos = time.nanos();
    private volatile long leaseEndsAtMillis;
    private volatile @Nullable Deadline leaveBy;
    private volatile @Nullable Assigner assigner;

    private long incarnation = -1;
    private long reportedAtNanos;

    /** All that the holdings and the report follow from. */
    private record View(Table table, long settled, long incarnation, boolean leased, boolean leaving) {}

    private @Nullable View followed;
    private boolean reported;
    private @Nullable Table outdated;

    Member(Coordination coordination, String address, boolean exclusive, Shard.Listener listener) {
        this.coordination = coordination;
        this.address = address;
        this.exclusive = exclusive;
        this.listener = listener;
        this.tables = new Latest<>(
                coordination.watch(Coordination.Node.TABLE, news::release), Format::readTable, Table.EMPTY);
        this.progress = new Latest<>(
                coordination.watch(Coordination.Node.PROGRESS, news::release), Format::readProgress, Progress.NONE);
        this.seat = coordination.seat(news::release);
        this.thread = DaemonThreads.named("loadline-shard").newThread(this::run);
        thread.start();
    }

    Holdings holdings() {
        return holdings;
    }

    /** The lease is read first. It is never renewed for the holdings of an ended membership. */
    boolean hasHeld(long hash, long sinceNumber) {
        return isLeased() && holdings.hasHeld(hash, sinceNumber) && leaveBy == null;
    }

    /** The monotonic clock stands still while a machine is suspended, and the wall clock can be set back. So both must agree. */
    private boolean isLeased() {
        return !exclusive
                || coordination.lease.isZero()
                || (leaseEndsAtNanos - time.nanos() > 0
                        && leaseEndsAtMillis > Clock.systemUTC().millis());
    }

    void record(long hash, long cost) {
        meter.record(hash, cost);
    }

    Progress progress() {
        return progress.get();
    }

    boolean isAssigner() {
        return assigner != null;
    }

    private void run() {
        try {
            while (!hasLeft()) {
                long startNanos = time.nanos();
                step();
                // A thousand reports a second must not keep the assigner busy.
                Thread.sleep(LEAST_GAP_MILLIS
                        + Math.min(
                                coordination.period.toMillis() / 4,
                                TimeUnit.NANOSECONDS.toMillis(2 * (time.nanos() - startNanos))));
                if (news.tryAcquire(coordination.period.toMillis() / 4, TimeUnit.MILLISECONDS)) {
                    news.drainPermits();
                }
            }
        } catch (InterruptedException e) {
            // Leaving took too long.
        } finally {
            try (tables;
                    progress) {
                holdings = Holdings.NONE;
                assigner = null;
                seat.close();
            }
        }
    }

    private void step() throws InterruptedException {
        try {
            follow();
            if (!reported || time.nanos() - reportedAtNanos >= coordination.period.toNanos()) {
                report();
            }
            Assigner term =
                    !seat.isAssigner() ? null : assigner != null ? assigner : new Assigner(coordination, seat, time);

            assigner = term;
            if (term != null && !term.step()) {
                assigner = null;
            }
        } catch (InterruptedException e) {
            throw e;
        } catch (Exception | Error e) {
            assigner = null;
            faults.report(e);
            if (e instanceof IllegalArgumentException) {
                // Another server may be able to read what this one cannot.
                seat.stepDown();
            }
            Thread.sleep(coordination.period.toMillis() / 4);
        }
    }

    /** Slices are let go, and the listener has heard, before the report says that this table is followed. */
    private void follow() {
        // An older table is one that ZooKeeper has been restored to. Reporting ours makes the assigner start afresh.
        Table stored = tables.get();
        Table table = stored.version < meter.table.version ? meter.table : stored;
        if (table != stored && stored != outdated) {
            outdated = stored;
            assigner = null;
        }
        View view = new View(
                table,
                Math.max(progress.get().settled(), followed == null ? 0 : followed.settled()),
                incarnation,
                isLeased(),
                leaveBy != null);
        if (view.equals(followed)) {
            return;
        }
        reported &= followed != null && followed.table() == table && followed.leaving() == view.leaving();
        followed = view;
        if (meter.table != table) {
            meter = new UsageMeter(table, time.nanos());
        }
        Holdings before = holdings;
        holdings = before.next(table, slice -> holds(view, slice));
        KeyRanges arrived = holdings.ranges.minus(before.ranges);
        KeyRanges left = before.ranges.minus(holdings.ranges);
        if (!arrived.isEmpty() || !left.isEmpty()) {
            tell(arrived, left);
        }
    }

    /** A listener that hangs would hold up every handover, while the session lived on. */
    private void tell(KeyRanges arrived, KeyRanges left) {
        Time.Timer watchdog = time.scheduleAside(LISTENER_TIME.toNanos(), () -> {
            listenerFaults.report(new TimeoutException("This server leaves the group until its listener returns"));
            seat.resign();
        });
        try {
            listener.onChange(arrived, left);
        } catch (RuntimeException | Error e) {
            listenerFaults.report(e);
        } finally {
            watchdog.cancel();
            if (leaveBy == null) {
                Thread.interrupted();
            }
        }
    }

    private boolean holds(View view, int slice) {
        Table table = view.table();
        for (int owner : table.owners(slice)) {
            Server server = table.servers.get(owner);
            if (server.address().equals(address) && !view.leaving()) {
                return !exclusive
                        || (table.exclusive
                                && view.leased()
                                && server.incarnation() == view.incarnation()
                                && table.since(slice) <= view.settled());
            }
        }
        return false;
    }

    private void report() throws Exception {
        long sentAtNanos = time.nanos();
        long sentAtMillis = Clock.systemUTC().millis();
        byte[] report = Format.write(new Report(
                address, exclusive, requireNonNull(followed).leaving(), meter.table.version, meter.read(sentAtNanos)));
        if (incarnation < 0 || !seat.report(report)) {
            incarnation = -1;
            follow();
            incarnation = seat.join(report);
        } else {
            reported = true;
        }
        reportedAtNanos = sentAtNanos;
        leaseEndsAtNanos = sentAtNanos + coordination.lease.toNanos();
        leaseEndsAtMillis = sentAtMillis + coordination.lease.toMillis();
    }

    /** Waits until the others have taken over, so that clients are no longer sent here. */
    private boolean hasLeft() {
        Deadline by = leaveBy;
        View view = followed;
        if (by == null || view == null || !view.leaving()) {
            return false;
        }
        List<Server> servers = view.table().servers;
        Server self = new Server(address, incarnation);
        return by.isExpired()
                || servers.equals(List.of(self))
                || (!servers.contains(self) && view.settled() >= view.table().version);
    }

    void leave() {
        if (leaveBy == null) {
            leaveBy = Deadline.after(LEAVING_TIME);
        }
        news.release();
        if (Thread.currentThread() == thread) {
            return;
        }
        try {
            thread.join(LEAVING_TIME.plus(coordination.period).toMillis());
            thread.interrupt();
            thread.join(LEAVING_TIME.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
