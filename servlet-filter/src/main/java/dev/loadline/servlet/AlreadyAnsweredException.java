package dev.loadline.servlet;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.IOException;

/** What a handler gets, as it would if the client had left, when it writes after Loadline has answered in its place. */
public final class AlreadyAnsweredException extends IOException {
    private static final long serialVersionUID = 1;

    AlreadyAnsweredException() {
        super("Loadline has already answered this request");
    }

    /** An output stream on which every write fails with this exception. */
    static ServletOutputStream stream() {
        return new ServletOutputStream() {
            @Override
            public void write(int b) throws IOException {
                throw new AlreadyAnsweredException();
            }

            @Override
            public boolean isReady() {
                return true;
            }

            @Override
            public void setWriteListener(WriteListener listener) {
                listener.onError(new AlreadyAnsweredException());
            }
        };
    }
}
