package dev.loadline.testkit;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Assumptions;

/** Programs that some tests need, and that {@code ./loadline test --install} gets. */
public final class Programs {
    private Programs() {}

    /** The first of these names on the PATH. Without one the test is skipped, or after an installation fails. */
    public static String find(String... names) {
        Optional<Path> found = Stream.of(names)
                .flatMap(name -> Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                        .map(folder -> Path.of(folder, name)))
                .filter(Files::isExecutable)
                .findFirst();
        String missing = names[0] + " is not installed; run ./loadline test --install";
        Assumptions.assumeTrue(found.isPresent() || Boolean.getBoolean("loadline.servers.required"), missing);
        return found.orElseThrow(() -> new IllegalStateException(missing)).toString();
    }

    /** Waits for a server that has picked its own port to name it in its log. The pattern's group is the port. */
    public static int portIn(Path log, String pattern) {
        return Integer.parseInt(awaitIn(log, pattern).group(1));
    }

    public static Matcher awaitIn(Path log, String pattern) {
        Matcher line = Pattern.compile(pattern).matcher("");
        Awaitility.await(pattern + " in " + log)
                .pollInSameThread()
                .atMost(Duration.ofMinutes(1))
                .until(() -> line.reset(Files.readString(log)).find());
        return line;
    }

    /** {@code STOP} freezes a process that the test started, and {@code CONT} wakes it. */
    public static void signal(Process process, String name) throws IOException {
        if (new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .onExit()
                        .join()
                        .exitValue()
                != 0) {
            throw new IOException("Cannot send " + name + " to " + process);
        }
    }

    /** A JVM with this one's class path, set to start quickly and stay small. */
    public static ProcessBuilder java(Class<?> main, String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                main.getName());
        builder.command().addAll(List.of(arguments));
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        return builder;
    }
}
