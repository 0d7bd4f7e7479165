package dev.loadline.servlet;

import dev.loadline.shedding.ClientWait;
import java.io.PrintWriter;
import java.util.Locale;

/**
 * Tells the gate how long writing waits for the client. It replaces every inherited method that holds a monitor, which
 * would pin a virtual thread for that long.
 */
final class WatchedWriter extends PrintWriter {
    private final PrintWriter target;
    private final ClientWait wait;

    WatchedWriter(PrintWriter target, ClientWait wait) {
        super(target);
        this.target = target;
        this.wait = wait;
    }

    boolean wraps(PrintWriter writer) {
        return target == writer;
    }

    private void watched(Runnable write) {
        wait.begin();
        try {
            write.run();
        } finally {
            wait.end();
        }
    }

    @Override
    public void write(int value) {
        watched(() -> target.write(value));
    }

    @Override
    public void write(char[] chars, int offset, int length) {
        watched(() -> target.write(chars, offset, length));
    }

    @Override
    public void write(String text, int offset, int length) {
        watched(() -> target.write(text, offset, length));
    }

    @Override
    public void println() {
        watched(target::println);
    }

    @Override
    public void println(boolean value) {
        watched(() -> target.println(value));
    }

    @Override
    public void println(char value) {
        watched(() -> target.println(value));
    }

    @Override
    public void println(int value) {
        watched(() -> target.println(value));
    }

    @Override
    public void println(long value) {
        watched(() -> target.println(value));
    }

    @Override
    public void println(float value) {
        watched(() -> target.println(value));
    }

    @Override
    public void println(double value) {
        watched(() -> target.println(value));
    }

    @Override
    public void println(char[] value) {
        watched(() -> target.println(value));
    }

    @Override
    public void println(String value) {
        watched(() -> target.println(value));
    }

    @Override
    public void println(Object value) {
        watched(() -> target.println(value));
    }

    /** Containers differ in the locale that they use here. */
    @Override
    public PrintWriter format(String format, Object... arguments) {
        watched(() -> target.format(format, arguments));
        return this;
    }

    @Override
    public PrintWriter format(Locale locale, String format, Object... arguments) {
        watched(() -> target.format(locale, format, arguments));
        return this;
    }

    @Override
    public void flush() {
        watched(target::flush);
    }

    @Override
    public void close() {
        watched(target::close);
    }
}
