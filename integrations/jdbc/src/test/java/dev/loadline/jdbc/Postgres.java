package dev.loadline.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariDataSource;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A PostgreSQL server of our own, on the loopback address. */
final class Postgres implements AutoCloseable {
    private final Path programs = programs()
            .orElseThrow(() -> new IllegalStateException("PostgreSQL is not installed; run ./loadline test --install"));
    private final Path folder = Files.createTempDirectory("loadline-postgres");
    private final boolean root = System.getProperty("user.name").equals("root");
    private final int port;

    Postgres() throws Exception {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        if (root) {
            Files.setOwner(
                    folder,
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
        }
        run("initdb", "--username=test", "--auth=trust", "--no-sync", "--locale=C");
        run("pg_ctl", "start", "--wait", "--log=log", "--options=-h 127.0.0.1 -k '' -F -p " + port);
    }

    /** Debian keeps the server's programs off the PATH. */
    static Optional<Path> programs() {
        return Stream.concat(
                        Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                                .map(Path::of),
                        Stream.of(requireNonNullElse(new File("/usr/lib/postgresql").listFiles(), new File[0]))
                                .map(version -> version.toPath().resolve("bin")))
                .filter(folder -> Files.isExecutable(folder.resolve("initdb")))
                .findFirst();
    }

    /** PostgreSQL will not run as root. */
    private void run(String program, String... options) throws IOException {
        List<String> command = new ArrayList<>(
                root ? List.of("setpriv", "--reuid=nobody", "--clear-groups", "--regid=65534") : List.of());
        command.addAll(List.of(programs.resolve(program).toString(), "--pgdata=data"));
        command.addAll(List.of(options));
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(command + " failed: " + output);
        }
    }

    /** A pool that has started. */
    HikariDataSource pool(int size) throws SQLException {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=test&sslmode=disable");
        pool.setMaximumPoolSize(size);
        pool.getConnection().close();
        return pool;
    }

    static String query(Connection connection, String sql) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql);
                ResultSet rows = statement.executeQuery()) {
            rows.next();
            return rows.getString(1);
        }
    }

    static int sleepers(Connection connection) throws SQLException {
        return Integer.parseInt(
                query(connection, "select count(*) from pg_stat_activity where wait_event = 'PgSleep'"));
    }

    @Override
    public void close() throws IOException {
        run("pg_ctl", "stop", "--wait", "--mode=immediate");
        dev.loadline.benchmarks.server.ServerProcess.delete(folder);
    }
}
