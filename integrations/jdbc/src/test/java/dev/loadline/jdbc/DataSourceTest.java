package dev.loadline.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.loadline.core.Deadline;
import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DataSourceTest {
    private static Postgres postgres;
    private LoadlineDataSource source;

    @BeforeEach
    void start() throws Exception {
        assumeTrue(
                Postgres.programs().isPresent() || Boolean.getBoolean("loadline.servers.required"),
                "PostgreSQL is not installed; run ./loadline test --install");
        postgres = postgres == null ? new Postgres() : postgres;
        source = LoadlineDataSource.wrap(postgres.pool(2));
    }

    @AfterEach
    void closePool() throws IOException {
        if (source != null) {
            source.close();
        }
    }

    @AfterAll
    static void stop() throws IOException {
        if (postgres != null) {
            postgres.close();
        }
    }

    private static RequestContext.Scope within(long micros) {
        return RequestContext.of(Priority.NORMAL)
                .withDeadline(Deadline.after(Duration.ofNanos(micros * 1000)))
                .enter();
    }

    private static void assertTimesOut(long micros, String when, Callable<?> work) {
        try (RequestContext.Scope scope = within(micros)) {
            assertThatThrownBy(work::call)
                    .isInstanceOf(SQLTimeoutException.class)
                    .hasMessageContaining(when)
                    .hasCauseInstanceOf(DeadlineExceededException.class);
            assertThat(RequestContext.current().deadline().isExpired()).isTrue();
        }
    }

    @Test
    void theWaitForAConnectionEndsAtTheDeadline() throws Exception {
        try (Connection one = source.getConnection();
                Connection two = source.getConnection()) {
            assertTimesOut(200_000, "connection", source::getConnection);
        }
    }

    @Test
    void aStatementIsCancelledOnTheServerAndItsConnectionGoesOn() throws Exception {
        try (Connection connection = source.getConnection();
                Connection observer = source.getConnection()) {
            assertTimesOut(300_000, "statement", () -> Postgres.query(connection, "select pg_sleep(600)"));
            assertThat(Postgres.sleepers(observer)).isZero();
            assertThat(Postgres.query(connection, "select 7")).isEqualTo("7");
        }
    }

    @Test
    void aCancellationNeverMissesItsStatementOrHitsTheNext() throws Exception {
        try (Connection connection = source.getConnection()) {
            for (int micros = 0; micros < 3000; micros += 30) {
                assertTimesOut(micros, "statement", () -> Postgres.query(connection, "select pg_sleep(600)"));
                try (RequestContext.Scope scope = within(micros)) {
                    assertThat(catchThrowable(() -> Postgres.query(connection, "select pg_sleep(0.001)")))
                            .matches(failure -> failure == null || failure instanceof SQLTimeoutException);
                }
                assertThat(Postgres.query(connection, "select 7 from pg_sleep(0.003)"))
                        .isEqualTo("7");
            }
        }
    }

    /** The driver is made to spend its one cancellation while the server is idle. */
    @Test
    void aCancellationThatOvertakesItsStatementIsRepeated() throws Exception {
        try (Connection connection = source.getConnection();
                PreparedStatement statement = connection.prepareStatement("select pg_sleep(600), length(?)")) {
            statement.setBinaryStream(
                    1,
                    new ByteArrayInputStream(new byte[1]) {
                        @Override
                        public synchronized int read(byte[] into, int offset, int most) {
                            java.util.concurrent.locks.LockSupport.parkNanos(300_000_000);
                            return super.read(into, offset, most);
                        }
                    },
                    1);
            assertTimesOut(100_000, "statement", statement::executeQuery);
            assertThat(Postgres.query(connection, "select 7")).isEqualTo("7");
        }
    }

    @Test
    void afterTheDeadlineNothingStartsButATransactionCanEnd() throws Exception {
        try (Connection connection = source.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("create temporary table orders (id int)");
            connection.setAutoCommit(false);
            statement.execute("insert into orders values (1)");
            assertTimesOut(0, "before", () -> statement.executeUpdate("insert into orders values (2)"));
            assertTimesOut(0, "before", source::getConnection);
            try (RequestContext.Scope scope = within(0)) {
                connection.commit();
                statement.execute(" ROLLBACK");
                connection.rollback();
            }
            assertThat(Postgres.query(connection, "select sum(id) from orders")).isEqualTo("1");
        }
    }

    @Test
    void otherErrorsAndAShorterQueryTimeoutAreLeftAlone() throws Exception {
        try (RequestContext.Scope scope = within(600_000_000);
                Connection connection = source.getConnection();
                Statement statement = connection.createStatement()) {
            statement.setQueryTimeout(1);
            assertThatThrownBy(() -> statement.execute("select pg_sleep(600)"))
                    .isInstanceOf(org.postgresql.util.PSQLException.class);
            assertThatThrownBy(() -> statement.execute("nonsense")).hasMessageContaining("syntax");
            assertThat(statement.getConnection()).isSameAs(connection).isEqualTo(connection);
            assertThat(connection.unwrap(org.postgresql.PGConnection.class).getBackendPID())
                    .isPositive();
        }
    }
}
