package dev.loadline.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import dev.loadline.benchmarks.clients.Chain;
import dev.loadline.benchmarks.clients.Library;
import dev.loadline.benchmarks.report.Table;
import dev.loadline.core.Deadline;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;

/** {@code ./loadline bench jdbc}: a 300 ms deadline through three services and into a query of 2 s, on a pool of two. */
public final class DeadlineBenchmark {
    private static final Duration DEADLINE = Duration.ofMillis(300);
    private static final int WAVES = 25;
    private static final int AT_ONCE = 4;

    private DeadlineBenchmark() {}

    public static void main(String[] args) throws Exception {
        List<List<String>> rows = new ArrayList<>(List.of(List.of(
                "300 ms deadline",
                "Handlers and queries started after it",
                "Caller heard, earliest to latest",
                "Waves with a query running 50 ms after it")));
        try (Postgres postgres = new Postgres();
                HikariDataSource observers = postgres.pool(1);
                Connection observer = observers.getConnection()) {
            for (Library library : Library.values()) {
                try (HikariDataSource pool = postgres.pool(2)) {
                    rows.add(run(library, pool, observer));
                }
            }
            System.out.println(new Table(rows).toMarkdown());
            printCost(postgres);
        }
    }

    /** The peers have no part for JDBC, so they get the shortest timeouts that Hikari and JDBC offer above the deadline. */
    private static List<String> run(Library library, HikariDataSource pool, Connection observer) throws Exception {
        DataSource source = library == Library.LOADLINE ? LoadlineDataSource.wrap(pool) : pool;
        if (source == pool) {
            pool.setConnectionTimeout(DEADLINE.toMillis());
        }
        Queue<Long> starts = new ConcurrentLinkedQueue<>();
        AtomicReference<String> sql = new AtomicReference<>("select 1");
        ExecutorService callers = Executors.newFixedThreadPool(AT_ONCE);
        try (Chain chain = new Chain(library, DEADLINE, () -> starts.add(System.nanoTime()), () -> {
            try (Connection connection = source.getConnection();
                    Statement statement = connection.createStatement()) {
                statement.setQueryTimeout(source == pool ? 1 : 0);
                if (!RequestContext.current().deadline().isExpired()) {
                    starts.add(System.nanoTime());
                }
                statement.execute(sql.get());
                return 200;
            }
        })) {
            for (int i = 0; i < 1000; i++) {
                chain.call();
            }
            sql.set("select pg_sleep(2)");
            DoubleSummaryStatistics heard = new DoubleSummaryStatistics();
            long late = 0;
            int running = 0;
            // The first wave loads the classes of the unhappy path.
            for (int wave = -1; wave < WAVES; wave++) {
                starts.clear();
                Queue<Long> deadlines = new ConcurrentLinkedQueue<>();
                List<Future<Double>> calls = callers.invokeAll(Collections.nCopies(AT_ONCE, () -> {
                    long startNanos = System.nanoTime();
                    deadlines.add(startNanos + DEADLINE.toNanos());
                    chain.call();
                    return (System.nanoTime() - startNanos) / 1e6;
                }));
                long lastNanos = Collections.max(deadlines);
                TimeUnit.NANOSECONDS.sleep(lastNanos + 50_000_000 - System.nanoTime());
                int sleepers = Postgres.sleepers(observer);
                do {
                    Thread.sleep(400);
                } while (Postgres.sleepers(observer) > 0);
                if (wave >= 0) {
                    for (Future<Double> call : calls) {
                        heard.accept(call.get());
                    }
                    running += Math.min(1, sleepers);
                    late += starts.stream().filter(nanos -> nanos > lastNanos).count();
                }
            }
            return List.of(
                    library.title(),
                    Long.toString(late),
                    Table.millis(heard.getMin()) + " to " + Table.millis(heard.getMax()),
                    running + " of " + WAVES);
        } finally {
            callers.shutdown();
        }
    }

    private static void printCost(Postgres postgres) throws Exception {
        try (HikariDataSource pool = postgres.pool(1);
                RequestContext.Scope scope = RequestContext.of(Priority.NORMAL)
                        .withDeadline(Deadline.after(Duration.ofMinutes(5)))
                        .enter()) {
            List<DataSource> sources = List.of(pool, LoadlineDataSource.wrap(pool));
            long[] nanos = new long[2];
            for (int i = -40_000; i < 40_000; i++) {
                long startNanos = System.nanoTime();
                try (Connection connection = sources.get(i >> 8 & 1).getConnection()) {
                    Postgres.query(connection, "select 1");
                }
                nanos[i >> 8 & 1] += i < 0 ? 0 : System.nanoTime() - startNanos;
            }
            System.out.printf(
                    "select 1 under a deadline: %.1f us bare, %.1f us wrapped%n", nanos[0] / 2e7, nanos[1] / 2e7);
        }
    }
}
