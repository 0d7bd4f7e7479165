package dev.loadline.apache;

import dev.loadline.retry.Attempt;
import dev.loadline.retry.Call;
import dev.loadline.retry.Caller;
import dev.loadline.retry.Repeat;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hc.client5.http.async.AsyncExecCallback;
import org.apache.hc.client5.http.async.AsyncExecChain;
import org.apache.hc.client5.http.async.AsyncExecChainHandler;
import org.apache.hc.client5.http.async.AsyncExecRuntime;
import org.apache.hc.core5.concurrent.ComplexCancellable;
import org.apache.hc.core5.http.EntityDetails;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.nio.AsyncDataConsumer;
import org.apache.hc.core5.http.nio.AsyncEntityProducer;
import org.apache.hc.core5.http.nio.entity.DiscardingEntityConsumer;
import org.apache.hc.core5.http.support.BasicRequestBuilder;
import org.jspecify.annotations.Nullable;

/** The asynchronous client's outermost step. Only the winning attempt's response reaches the user's consumer. */
final class AsyncExec implements AsyncExecChainHandler {
    private final Caller caller;

    AsyncExec(Caller caller) {
        this.caller = caller;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback hears every end.
    public void execute(
            HttpRequest request,
            @Nullable AsyncEntityProducer body,
            AsyncExecChain.Scope scope,
            AsyncExecChain chain,
            AsyncExecCallback users) {
        Call<HttpResponse> call = Messages.prepare(
                caller,
                scope.route,
                request,
                body == null ? Repeat.FREELY : body.isRepeatable() ? Repeat.IN_TURN : Repeat.NEVER,
                attempt -> {
                    if (body != null && attempt.context().attempt() > 1) {
                        // This rewinds it.
                        body.releaseResources();
                    }
                    Exchange exchange = new Exchange(attempt, scope.execRuntime.fork(), users);
                    attempt.onCancel(exchange::cancel);
                    attempt.queuedWhile(() -> !exchange.runtime.isEndpointAcquired());
                    try {
                        chain.proceed(
                                BasicRequestBuilder.copy(request).build(),
                                body,
                                new AsyncExecChain.Scope(
                                        scope.exchangeId,
                                        scope.route,
                                        scope.originalRequest,
                                        exchange.work,
                                        Messages.contextFor(attempt, scope.clientContext),
                                        exchange.runtime,
                                        scope.scheduler,
                                        new AtomicInteger(1)),
                                exchange);
                    } catch (IOException | HttpException | RuntimeException e) {
                        exchange.failed(e);
                    }
                });
        scope.cancellableDependency.setDependency(() -> {
            call.cancel();
            return true;
        });
        call.start().whenComplete((response, failure) -> {
            if (failure != null) {
                users.failed(Call.asIoException(failure));
            }
        });
    }

    static void onWire(
            HttpRequest request,
            @Nullable AsyncEntityProducer body,
            AsyncExecChain.Scope scope,
            AsyncExecChain chain,
            AsyncExecCallback callback)
            throws IOException, HttpException {
        chain.proceed(
                Messages.onSend(BasicRequestBuilder.copy(request).build(), scope.route, scope.clientContext),
                body,
                scope,
                callback);
    }

    private static final class Exchange implements AsyncExecCallback {
        final ComplexCancellable work = new ComplexCancellable();
        final AsyncExecRuntime runtime;
        private final Attempt<HttpResponse> attempt;
        private final AsyncExecCallback users;
        private final AtomicBoolean ended = new AtomicBoolean();
        private final CompletableFuture<Boolean> won = new CompletableFuture<>();

        Exchange(Attempt<HttpResponse> attempt, AsyncExecRuntime runtime, AsyncExecCallback users) {
            this.attempt = attempt;
            this.runtime = runtime;
            this.users = users;
        }

        void cancel() {
            if (!ended.get()) {
                work.cancel();
                failed(new InterruptedIOException("Canceled"));
            }
        }

        @Override
        public @Nullable AsyncDataConsumer handleResponse(HttpResponse response, @Nullable EntityDetails body)
                throws HttpException, IOException {
            attempt.expectBody();
            won.complete(Messages.respond(attempt, response));
            if (won.join()) {
                return users.handleResponse(response, body);
            }
            return body == null ? null : new DiscardingEntityConsumer<Void>();
        }

        @Override
        public void handleInformationResponse(HttpResponse response) throws HttpException, IOException {
            if (!attempt.isHedge()) {
                users.handleInformationResponse(response);
            }
        }

        @Override
        public void completed() {
            boolean first = !ended.getAndSet(true);
            runtime.releaseEndpoint();
            if (first) {
                attempt.onBodyEnd();
                if (won.getNow(false)) {
                    users.completed();
                }
            }
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The callback only passes the failure on.
        public void failed(Exception cause) {
            runtime.discardEndpoint();
            if (!ended.getAndSet(true)) {
                attempt.fail(cause);
                attempt.onBodyEnd();
                won.thenAccept(ours -> {
                    if (ours) {
                        users.failed(cause instanceof IOException io ? attempt.explain(io) : cause);
                    }
                });
            }
        }
    }
}
