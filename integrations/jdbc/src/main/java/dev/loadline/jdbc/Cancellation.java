package dev.loadline.jdbc;

import dev.loadline.core.Deadline;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Alarms;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Cancels a running statement at its deadline. {@code setQueryTimeout} would count only whole seconds. */
final class Cancellation {
    private static final Logger LOG = LoggerFactory.getLogger(LoadlineDataSource.class);

    /** A cancellation that comes just before its statement is lost. */
    private static final long REPEAT_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** A statement that is still running then has lost its server. */
    private static final long ABORT_NANOS = TimeUnit.SECONDS.toNanos(2);

    static final Alarms ALARMS = new Alarms(Time.system());

    private final Statement statement;
    private final Connection connection;

    /** Held while cancelling, so that a cancellation cannot land on the next statement. */
    private final ReentrantLock lock = new ReentrantLock();

    private volatile Time.Timer timer;
    private volatile boolean ended;
    private volatile boolean cancelled;

    Cancellation(Statement statement, Connection connection, Deadline deadline) {
        this.statement = statement;
        this.connection = connection;
        this.timer = ALARMS.set(deadline.remainingNanos() + Time.system().nanos(), this::onDeadline);
    }

    /** Returns whether the deadline had struck. */
    boolean end() {
        ended = true;
        timer.cancel();
        lock.lock();
        try {
            return cancelled;
        } finally {
            lock.unlock();
        }
    }

    private void onDeadline() {
        if (!ended) {
            cancelled = true;
            timer = Time.system().scheduleAside(ABORT_NANOS, this::abort);
            cancel(false);
        }
    }

    private void cancel(boolean again) {
        lock.lock();
        try {
            if (!ended) {
                statement.cancel();
                if (again) {
                    cancelOnPostgres();
                }
                Time.system().scheduleAside(REPEAT_NANOS, () -> cancel(true));
            }
        } catch (SQLException | ReflectiveOperationException e) {
            LOG.warn("A statement could not be cancelled at its deadline", e);
        } finally {
            lock.unlock();
        }
    }

    /** Its driver sends a statement's cancellation only once, even if that overtook the statement. */
    private void cancelOnPostgres() throws SQLException, ReflectiveOperationException {
        Connection driver = statement.unwrap(Statement.class).getConnection();
        if (driver.getClass().getName().startsWith("org.postgresql.")) {
            driver.getClass().getMethod("cancelQuery").invoke(driver);
        }
    }

    private void abort() {
        try {
            if (!ended) {
                connection.abort(Runnable::run);
            }
        } catch (SQLException e) {
            LOG.warn("A connection could not be closed after its deadline", e);
        }
    }
}
