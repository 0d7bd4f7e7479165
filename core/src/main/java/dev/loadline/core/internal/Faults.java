package dev.loadline.core.internal;

import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where exceptions from plugged-in code end up. Such code runs once per request, so a fault in it is logged only the
 * first time, the tenth, the hundredth and so on.
 */
public final class Faults {
    private final Logger log;
    private final String source;
    private final AtomicLong count = new AtomicLong();

    public Faults(Class<?> owner, String source) {
        this.log = LoggerFactory.getLogger(owner);
        this.source = source;
    }

    /** Runs the code, and reports what it throws. */
    public void contain(Runnable code) {
        try {
            code.run();
        } catch (RuntimeException | Error e) {
            report(e);
        }
    }

    public void report(Throwable fault) {
        long times = count.incrementAndGet();
        if (Math.log10((double) times) % 1 == 0) {
            log.warn("{} threw; that has now happened {} time(s)", source, times, fault);
        }
    }
}
