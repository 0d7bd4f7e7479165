package dev.loadline.benchmarks.load;

import dev.loadline.benchmarks.report.Table;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Locale;

/** Prints a line every few seconds of a run. */
public class ProgressLines implements Generator.Progress {
    private static final int TICKS_PER_LINE = 4;

    private final PrintStream out;
    private Counts counts = new Counts();
    private long startNanos;

    public ProgressLines(PrintStream out) {
        this.out = out;
    }

    public long startNanos() {
        return startNanos;
    }

    @Override
    public void onStart(long startNanos) {
        this.startNanos = startNanos;
    }

    @Override
    public void onTick(Results results, int tick) {
        counts = counts.plus(results.endedIn(tick));
        if ((tick + 1) % TICKS_PER_LINE != 0) {
            return;
        }
        double seconds = TICKS_PER_LINE * Results.TICK.toMillis() / 1e3;
        Duration elapsed = Results.TICK.multipliedBy(tick + 1);
        out.printf(
                Locale.ROOT,
                "%6.0f s  %-12s served %5.0f/s  refused %5.0f/s  timed out or failed %5.0f/s  p50 %s%n",
                elapsed.toMillis() / 1e3,
                results.plan().phaseAt(elapsed.minus(Results.TICK)).name(),
                counts.count(Fate.SERVED) / seconds,
                counts.refused() / seconds,
                (counts.count(Fate.TIMED_OUT) + counts.count(Fate.FAILED)) / seconds,
                Table.millis(counts.millis(Fate.SERVED, 50)));
        counts = new Counts();
    }
}
