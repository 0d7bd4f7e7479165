package dev.loadline.servlet;

import dev.loadline.shedding.ClientWait;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Tells the gate how long writing waits for the client. */
final class WatchedOutput extends ServletOutputStream {
    private final ServletOutputStream out;
    private final ClientWait wait;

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
        return out.isReady();
    }

    @Override
    public void setWriteListener(WriteListener listener) {
        out.setWriteListener(listener);
    }
}
