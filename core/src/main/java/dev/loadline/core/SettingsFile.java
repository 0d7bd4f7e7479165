package dev.loadline.core;

import static dev.loadline.core.internal.Locks.locked;

import dev.loadline.core.internal.Checks;
import dev.loadline.core.internal.Settings;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a gate and a caller in step with a UTF-8 properties file, whose keys are laid over the settings that they were built
 * with. A file that turns bad or goes missing changes nothing, and the log says why.
 *
 * <p>The file is polled, because file system events miss network mounts and the symbolic links that Kubernetes swaps.
 */
public final class SettingsFile implements AutoCloseable {
    /** Names the file, where there is no code to call {@link #watch}. */
    public static final String KEY = "reload.file";

    private static final Logger LOG = LoggerFactory.getLogger(SettingsFile.class);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final Path file;
    private final Time time;
    private final List<Reloadable> targets;
    private final ReentrantLock lock = new ReentrantLock();
    private Reading seen;
    private Reading handled;
    private Time.@Nullable Timer timer;
    private volatile State state;

    /** The {@code problem} says why the file's present contents are not in force, and is null if they are. */
    public record State(String file, @Nullable String problem) {}

    private record Reading(
            Map<String, String> settings, @Nullable String problem) {}

    private SettingsFile(Path file, Time time, List<Reloadable> targets) {
        this.file = file;
        this.time = time;
        this.targets = targets;
        this.seen = read();
        this.handled = seen;
        this.state = new State(file.toString(), apply(seen));
    }

    /**
     * Applies the file now, and within a second of each change.
     *
     * @throws IllegalArgumentException if it is missing or bad to begin with
     */
    public static SettingsFile watch(Path file, Reloadable... targets) {
        return watch(file, Time.system(), targets);
    }

    /** For tests: with the clock. */
    public static SettingsFile watch(Path file, Time time, Reloadable... targets) {
        SettingsFile watched = new SettingsFile(file.toAbsolutePath(), time, List.of(targets));
        Checks.require(
                watched.state.problem() == null,
                "The watched file " + file.getFileName() + " cannot be used. " + watched.state.problem());
        locked(watched.lock, watched::pollLater);
        return watched;
    }

    public State state() {
        return state;
    }

    /** Stops watching. The settings stay as they are. */
    @Override
    public void close() {
        lock.lock();
        try {
            if (timer != null) {
                timer.cancel();
                timer = null;
            }
        } finally {
            lock.unlock();
        }
    }

    private Time.Timer pollLater() {
        timer = time.scheduleAside(POLL_NANOS, this::poll);
        return timer;
    }

    private void poll() {
        Reading now = read();
        lock.lock();
        try {
            if (timer == null) {
                return;
            }
            pollLater();
            // A half-written file can be valid, so contents count only once they have stood for a whole poll.
            if (now.equals(seen) && !now.equals(handled)) {
                handled = now;
                report(apply(now));
            }
            seen = now;
        } finally {
            lock.unlock();
        }
    }

    private Reading read() {
        try {
            return new Reading(Settings.read(file), null);
        } catch (UncheckedIOException | IllegalArgumentException e) {
            return new Reading(Map.of(), e.getMessage());
        }
    }

    /** Returns the problem, if there is one. */
    private @Nullable String apply(Reading reading) {
        if (reading.problem() != null) {
            return reading.problem();
        }
        try {
            targets.stream()
                    .map(target -> target.prepare(reading.settings()))
                    .toList()
                    .forEach(Runnable::run);
            return null;
        } catch (IllegalArgumentException e) {
            return e.getMessage();
        }
    }

    private void report(@Nullable String problem) {
        state = new State(file.toString(), problem);
        if (problem == null) {
            LOG.info("Applied the settings in {}", file);
        } else {
            LOG.error("Kept the old settings, because {} cannot be used. {}", file, problem);
        }
    }
}
