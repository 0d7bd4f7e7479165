package dev.loadline.servlet;

import static java.util.Objects.requireNonNull;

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
    private boolean listening;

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
        if (!listening || in.isFinished()) {
            return in.isReady();
        }
        // First, since a false answer lets another thread call the listener.
        wait.begin();
        boolean ready = in.isReady();
        if (ready) {
            wait.onRead();
        }
        return ready;
    }

    @Override
    public void setReadListener(ReadListener listener) {
        listening = true;
        wait.begin();
        in.setReadListener(new WatchedListener(requireNonNull(listener)));
    }

    @Override
    public void close() throws IOException {
        wait.onUploaded();
        in.close();
    }

    private final class WatchedListener implements ReadListener {
        private final ReadListener listener;

        WatchedListener(ReadListener listener) {
            this.listener = listener;
        }

        @Override
        public void onDataAvailable() throws IOException {
            wait.onRead();
            listener.onDataAvailable();
        }

        @Override
        public void onAllDataRead() throws IOException {
            wait.onUploaded();
            listener.onAllDataRead();
        }

        @Override
        public void onError(Throwable failure) {
            wait.onRead();
            listener.onError(failure);
        }
    }
}
