package dev.loadline.jdbc;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import dev.loadline.core.Deadline;
import dev.loadline.core.RequestContext;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.util.concurrent.TimeUnit;
import java.util.logging.Logger;
import javax.sql.DataSource;

/**
 * Holds the wait for a connection, and each statement, to the deadline of {@link RequestContext#current()}. When that passes they
 * throw {@link SQLTimeoutException}. A commit or a rollback is never refused or cancelled, and without a deadline nothing changes.
 */
public final class LoadlineDataSource implements DataSource, AutoCloseable {
    private static final boolean HAS_HIKARI =
            LoadlineDataSource.class.getClassLoader().getResource("com/zaxxer/hikari/HikariDataSource.class") != null;

    private final DataSource source;

    private LoadlineDataSource(DataSource source) {
        this.source = requireNonNull(source);
    }

    /** Wrap a {@link HikariDataSource} directly. Of any other source's wait, only the start is held to the deadline. */
    public static LoadlineDataSource wrap(DataSource source) {
        return new LoadlineDataSource(source);
    }

    @Override
    public Connection getConnection() throws SQLException {
        Deadline deadline = Watched.requireTimeLeft("before a connection was asked for");
        // Only the pool behind the source takes a wait for each call. It starts with the first connection.
        if (deadline.isFinite()
                && HAS_HIKARI
                && source instanceof HikariDataSource hikari
                && !hikari.isClosed()
                && hikari.getHikariPoolMXBean() instanceof HikariPool pool) {
            long millis = TimeUnit.NANOSECONDS.toMillis(deadline.remainingNanos()) + 1;
            if (millis < hikari.getConnectionTimeout()) {
                try {
                    return Watched.connection(pool.getConnection(millis));
                } catch (SQLTransientConnectionException e) {
                    throw Watched.timeout("while waiting for a connection", e);
                }
            }
        }
        return Watched.connection(source.getConnection());
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        Watched.requireTimeLeft("before a connection was asked for");
        return Watched.connection(source.getConnection(user, password));
    }

    /** Closes the source, if it can be closed. */
    @Override
    public void close() throws IOException {
        Cancellation.ALARMS.tidy();
        if (source instanceof Closeable pool) {
            pool.close();
        }
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        return type.isInstance(this) ? type.cast(this) : source.unwrap(type);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
        return type.isInstance(this) || source.isWrapperFor(type);
    }

    @Override
    public PrintWriter getLogWriter() throws SQLException {
        return source.getLogWriter();
    }

    @Override
    public void setLogWriter(PrintWriter out) throws SQLException {
        source.setLogWriter(out);
    }

    @Override
    public int getLoginTimeout() throws SQLException {
        return source.getLoginTimeout();
    }

    @Override
    public void setLoginTimeout(int seconds) throws SQLException {
        source.setLoginTimeout(seconds);
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        return source.getParentLogger();
    }
}
