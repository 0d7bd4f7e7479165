package dev.loadline.servlet;

import dev.loadline.shedding.ClientWait;
import java.io.BufferedReader;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Tells the gate how long the reads of one body wait for the client, and when it has all come. */
final class BodyReads {
    private final ClientWait wait;

    /** Negative if the length is unknown. Characters count as one byte and line ends as one, so it is never too low. */
    private long unread;

    interface Read {
        int run() throws IOException;
    }

    BodyReads(ClientWait wait, long length) {
        this.wait = wait;
        this.unread = length;
    }

    /** For a read that returns a count. */
    int many(Read read) throws IOException {
        return watched(read, false);
    }

    /** For a read that returns one byte or character. */
    int one(Read read) throws IOException {
        return watched(read, true);
    }

    @Nullable
    String line(BufferedReader in) throws IOException {
        wait.begin();
        try {
            String line = in.readLine();
            count(line == null ? -1 : line.length() + 1);
            return line;
        } finally {
            wait.onRead();
        }
    }

    private int watched(Read read, boolean single) throws IOException {
        wait.begin();
        try {
            int result = read.run();
            count(single && result >= 0 ? 1 : result);
            return result;
        } finally {
            wait.onRead();
        }
    }

    /** A handler that knows the length never asks for more, and so never sees the end. */
    private void count(int taken) {
        if (taken < 0 || (unread >= 0 && taken >= unread)) {
            wait.onUploaded();
        } else {
            unread -= taken;
        }
    }
}
