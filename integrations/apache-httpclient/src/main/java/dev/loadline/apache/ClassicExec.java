package dev.loadline.apache;

import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.retry.Attempt;
import dev.loadline.retry.Call;
import dev.loadline.retry.Caller;
import dev.loadline.retry.Repeat;
import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.hc.client5.http.classic.ExecChain;
import org.apache.hc.client5.http.classic.ExecChainHandler;
import org.apache.hc.client5.http.classic.ExecRuntime;
import org.apache.hc.core5.concurrent.CancellableDependency;
import org.apache.hc.core5.concurrent.ComplexCancellable;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ConnectionRequestTimeoutException;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.io.entity.HttpEntityWrapper;
import org.apache.hc.core5.http.io.support.ClassicRequestBuilder;
import org.apache.hc.core5.io.Closer;

/** The classic client's outermost step. Each attempt has a runtime of its own, which holds its connection. */
final class ClassicExec implements ExecChainHandler {
    private final Caller caller;

    ClassicExec(Caller caller) {
        this.caller = caller;
    }

    @Override
    public ClassicHttpResponse execute(ClassicHttpRequest request, ExecChain.Scope scope, ExecChain chain)
            throws IOException {
        HttpEntity body = request.getEntity();
        Call<ClassicHttpResponse> call = Messages.prepare(
                caller,
                scope.route,
                request,
                body == null ? Repeat.FREELY : body.isRepeatable() ? Repeat.IN_TURN : Repeat.NEVER,
                attempt -> send(attempt, request, scope, chain));
        if (scope.originalRequest instanceof CancellableDependency users) {
            users.setDependency(() -> {
                call.cancel();
                return true;
            });
        }
        return call.awaitIo();
    }

    private static void send(
            Attempt<ClassicHttpResponse> attempt, ClassicHttpRequest request, ExecChain.Scope scope, ExecChain chain)
            throws IOException, HttpException {
        ComplexCancellable work = new ComplexCancellable();
        ExecRuntime runtime = scope.execRuntime.fork(work);
        attempt.onCancel(work::cancel);
        attempt.queuedWhile(() -> !runtime.isEndpointAcquired());
        ClassicHttpResponse response;
        try {
            response = chain.proceed(
                    ClassicRequestBuilder.copy(request).build(),
                    new ExecChain.Scope(
                            scope.exchangeId,
                            scope.route,
                            scope.originalRequest,
                            runtime,
                            Messages.contextFor(attempt, scope.clientContext)));
        } catch (IOException | HttpException | RuntimeException | Error e) {
            runtime.discardEndpoint();
            if (e instanceof ConnectionRequestTimeoutException) {
                // Our own pool is full, which says nothing about the destination.
                e.initCause(new RejectedException(new Rejection(Reason.QUEUE_TIMEOUT)));
            }
            throw e;
        }
        if (response.getEntity() != null && response.getEntity().isStreaming()) {
            attempt.expectBody();
            response.setEntity(new WatchedEntity(response.getEntity(), attempt));
        }
        if (!Messages.respond(attempt, response)) {
            Closer.closeQuietly(response);
        }
    }

    static ClassicHttpResponse onWire(ClassicHttpRequest request, ExecChain.Scope scope, ExecChain chain)
            throws IOException, HttpException {
        return chain.proceed(
                Messages.onSend(ClassicRequestBuilder.copy(request).build(), scope.route, scope.clientContext), scope);
    }

    private static final class WatchedEntity extends HttpEntityWrapper {
        private final Attempt<?> attempt;

        WatchedEntity(HttpEntity entity, Attempt<?> attempt) {
            super(entity);
            this.attempt = attempt;
        }

        @Override
        public InputStream getContent() throws IOException {
            return new FilterInputStream(super.getContent()) {
                @Override
                public int read() throws IOException {
                    byte[] one = new byte[1];
                    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
                }

                @Override
                public int read(byte[] into, int offset, int most) throws IOException {
                    return (int) attempt.read(() -> in.read(into, offset, most));
                }

                @Override
                public void close() throws IOException {
                    end(in);
                }
            };
        }

        @Override
        public void writeTo(OutputStream out) throws IOException {
            try (InputStream in = getContent()) {
                in.transferTo(out);
            }
        }

        @Override
        public void close() throws IOException {
            end(super::close);
        }

        private void end(Closeable body) throws IOException {
            try {
                body.close();
            } finally {
                attempt.onBodyEnd();
            }
        }
    }
}
