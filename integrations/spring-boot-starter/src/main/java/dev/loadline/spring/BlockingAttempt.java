package dev.loadline.spring;

import static java.util.Objects.requireNonNull;

import dev.loadline.retry.Attempt;
import dev.loadline.retry.Call;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.client.ClientHttpResponse;

/** One attempt, and then its response. Spring has no way to cancel a request, so this interrupts the thread and closes the body. */
final class BlockingAttempt implements ClientHttpResponse {
    /** For a transport that needs to know, while the request is being sent. */
    static final ThreadLocal<@Nullable BlockingAttempt> SENDING = new ThreadLocal<>();

    private final Attempt<ClientHttpResponse> attempt;
    private volatile Runnable abort = () -> {};
    private volatile boolean cancelled;
    private volatile @Nullable ClientHttpResponse response;
    private volatile @Nullable InputStream body;

    BlockingAttempt(Attempt<ClientHttpResponse> attempt) {
        this.attempt = attempt;
    }

    /** For a transport that interrupts do not stop. */
    void abortWith(Runnable action) {
        abort = action;
        if (cancelled) {
            action.run();
        }
    }

    void run(HttpMethod method, Callable<ClientHttpResponse> exchange) throws Exception {
        attempt.onCancel(this::cancel);
        BlockingAttempt outer = SENDING.get();
        SENDING.set(this);
        try {
            attempt.interruptibly(() -> {
                response = exchange.call();
                return getStatusCode();
            });
        } catch (IOException e) {
            if (wasResent(method, e)) {
                attempt.countResend();
            }
            throw e;
        } finally {
            SENDING.set(outer);
        }
        attempt.expectBody();
        if (!attempt.respond(this, getStatusCode().value(), name -> Messages.values(getHeaders(), name))) {
            discard();
        }
    }

    /** Closing drains it, which saves the connection. If that is slow, the next attempt cancels it. */
    private void discard() throws Exception {
        body = response().getBody();
        try {
            attempt.interruptibly(() -> {
                response().close();
                return true;
            });
        } catch (CancellationException unwanted) {
            cancel();
            response().close();
        }
    }

    /** The JDK's client sends these twice before it reports a dead connection. Only the failure shows which client it was. */
    private static boolean wasResent(HttpMethod method, IOException failure) {
        return (method.equals(HttpMethod.GET) || method.equals(HttpMethod.HEAD))
                && !(failure instanceof ConnectException)
                && Stream.of(failure.getStackTrace())
                        .limit(1)
                        .anyMatch(frame -> "java.net.http".equals(frame.getModuleName()));
    }

    private void cancel() {
        cancelled = true;
        abort.run();
        InputStream open = body;
        try {
            if (open != null) {
                open.close();
            }
        } catch (IOException alreadyBroken) {
            // That is what was wanted.
        }
    }

    private ClientHttpResponse response() {
        return requireNonNull(response);
    }

    @Override
    public HttpStatusCode getStatusCode() throws IOException {
        return response().getStatusCode();
    }

    @Override
    public String getStatusText() throws IOException {
        return response().getStatusText();
    }

    @Override
    public HttpHeaders getHeaders() {
        return response().getHeaders();
    }

    @Override
    public InputStream getBody() throws IOException {
        InputStream source = response().getBody();
        body = source;
        return new FilterInputStream(source) {
            @Override
            public int read() throws IOException {
                return watched(source::read);
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return watched(() -> source.read(into, offset, length));
            }

            @Override
            public void close() throws IOException {
                try {
                    source.close();
                } finally {
                    attempt.onBodyEnd();
                }
            }
        };
    }

    private int watched(Callable<Integer> read) throws IOException {
        return (int) attempt.read(() -> {
            try {
                int count = attempt.interruptibly(read);
                // A body that was closed under its reader must not pass for a whole one.
                if (cancelled) {
                    throw new CancellationException();
                }
                return count;
            } catch (Exception e) {
                throw Call.asIoException(e);
            }
        });
    }

    @Override
    public void close() {
        try {
            response().close();
        } finally {
            attempt.onBodyEnd();
        }
    }
}
