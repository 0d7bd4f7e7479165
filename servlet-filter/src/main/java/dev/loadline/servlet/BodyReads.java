package dev.loadline.servlet;

import dev.loadline.shedding.ClientWait;
import java.io.IOException;

/** Tells the gate how long the reads of one body wait for the client, and when it has all come. */
final class BodyReads {
    private final ClientWait wait;

    /** Negative if the length is unknown. */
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

    private int watched(Read read, boolean single) throws IOException {
        wait.begin();
        try {
            int result = read.run();
            unread -= single ? 1 : result;
            // A handler that knows the length never asks for more, and so never sees the end.
            if (result < 0 || unread == 0) {
                wait.onUploaded();
            }
            return result;
        } finally {
            wait.end();
        }
    }
}
