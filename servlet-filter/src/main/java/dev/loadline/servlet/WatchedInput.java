package dev.loadline.servlet;

import dev.loadline.shedding.ClientWait;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Tells the gate how long reading waits for the client. */
final class WatchedInput extends ServletInputStream {
    private final ServletInputStream in;
    private final ClientWait wait;

    /** Negative if the length is unknown. */
    private long unread;

    interface Read {
        int run() throws IOException;
    }

    WatchedInput(ServletInputStream in, long length, ClientWait wait) {
        this.unread = length;
        this.in = in;
        this.wait = wait;
    }

    /** A negative count is the body's end. */
    static int watched(ClientWait wait, Read read) throws IOException {
        wait.begin();
        try {
            int count = read.run();
            if (count < 0) {
                wait.onUploaded();
            }
            return count;
        } finally {
            wait.end();
        }
    }

    private int watched(Read read) throws IOException {
        int count = watched(wait, read);
        onRead(count);
        return count;
    }

    /** A reader that knows the length never asks for more, and so never sees the end. */
    private void onRead(int count) {
        unread -= count;
        if (count > 0 && unread == 0) {
            wait.onUploaded();
        }
    }

    @Override
    public int read() throws IOException {
        int value = watched(wait, in::read);
        onRead(value < 0 ? 0 : 1);
        return value;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        return watched(() -> in.read(bytes, offset, length));
    }

    @Override
    public int read(ByteBuffer buffer) throws IOException {
        return watched(() -> in.read(buffer));
    }

    @Override
    public int available() throws IOException {
        return in.available();
    }

    @Override
    public boolean isFinished() {
        return in.isFinished();
    }

    @Override
    public boolean isReady() {
        return in.isReady();
    }

    @Override
    public void setReadListener(ReadListener listener) {
        in.setReadListener(listener);
    }

    @Override
    public void close() throws IOException {
        wait.onUploaded();
        in.close();
    }
}
