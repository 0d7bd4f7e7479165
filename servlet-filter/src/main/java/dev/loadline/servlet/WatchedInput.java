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

    private final BodyReads reads;

    WatchedInput(ServletInputStream in, long length, ClientWait wait) {
        this.in = in;
        this.wait = wait;
        this.reads = new BodyReads(wait, length);
    }

    @Override
    public int read() throws IOException {
        return reads.one(in::read);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        return reads.many(() -> in.read(bytes, offset, length));
    }

    @Override
    public int read(ByteBuffer buffer) throws IOException {
        return reads.many(() -> in.read(buffer));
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
