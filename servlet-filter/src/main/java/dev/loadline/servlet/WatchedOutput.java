package dev.loadline.servlet;

import static java.util.Objects.requireNonNull;

import dev.loadline.shedding.ClientWait;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Tells the gate how long writing waits for the client. */
final class WatchedOutput extends ServletOutputStream {
    private final ServletOutputStream out;
    private final ClientWait wait;
    private boolean listening;

    private interface Write {
        void run() throws IOException;
    }

    WatchedOutput(ServletOutputStream out, ClientWait wait) {
        this.out = out;
        this.wait = wait;
    }

    boolean wraps(ServletOutputStream stream) {
        return out == stream;
    }

    private void watched(Write write) throws IOException {
        wait.begin();
        try {
            write.run();
        } finally {
            wait.end();
        }
    }

    @Override
    public void write(int value) throws IOException {
        watched(() -> out.write(value));
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        watched(() -> out.write(bytes, offset, length));
    }

    @Override
    public void write(ByteBuffer buffer) throws IOException {
        watched(() -> out.write(buffer));
    }

    /** Containers differ in the charset that they use here. */
    @Override
    public void print(String text) throws IOException {
        watched(() -> out.print(text));
    }

    @Override
    public void flush() throws IOException {
        watched(out::flush);
    }

    @Override
    public void close() throws IOException {
        watched(out::close);
    }

    @Override
    public boolean isReady() {
        if (!listening) {
            return out.isReady();
        }
        // First, since a false answer lets another thread call the listener.
        wait.begin();
        boolean ready = out.isReady();
        if (ready) {
            wait.end();
        }
        return ready;
    }

    @Override
    public void setWriteListener(WriteListener listener) {
        requireNonNull(listener);
        listening = true;
        out.setWriteListener(new WriteListener() {
            @Override
            public void onWritePossible() throws IOException {
                wait.end();
                listener.onWritePossible();
            }

            @Override
            public void onError(Throwable failure) {
                wait.end();
                listener.onError(failure);
            }
        });
    }
}
