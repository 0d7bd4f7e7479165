package dev.loadline.servlet;

import dev.loadline.shedding.ClientWait;
import java.io.BufferedReader;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Tells the gate how long reading waits for the client. It uses neither the inherited buffer nor its monitor. */
final class WatchedReader extends BufferedReader {
    private final BufferedReader in;
    private final ClientWait wait;

    private final BodyReads reads;

    WatchedReader(BufferedReader in, long length, ClientWait wait) {
        super(in, 1);
        this.in = in;
        this.wait = wait;
        this.reads = new BodyReads(wait, length);
    }

    @Override
    public int read() throws IOException {
        return reads.one(in::read);
    }

    @Override
    public int read(char[] chars, int offset, int length) throws IOException {
        return reads.many(() -> in.read(chars, offset, length));
    }

    @Override
    public @Nullable String readLine() throws IOException {
        return reads.line(in);
    }

    @Override
    public long skip(long count) throws IOException {
        wait.begin();
        try {
            return in.skip(count);
        } finally {
            wait.onRead();
        }
    }

    @Override
    public boolean ready() throws IOException {
        return in.ready();
    }

    @Override
    public void mark(int readAheadLimit) throws IOException {
        in.mark(readAheadLimit);
    }

    @Override
    public void reset() throws IOException {
        in.reset();
    }

    @Override
    public void close() throws IOException {
        wait.onUploaded();
        in.close();
    }
}
