package dev.loadline.retry;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.loadline.core.Deadline;
import dev.loadline.core.Headers;
import dev.loadline.core.RequestContext;
import dev.loadline.core.internal.Causes;
import dev.loadline.retry.internal.Uris;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's client, with every request made through a {@link Caller}. A refusal is an {@link IOException}, and a timeout an
 * {@link HttpTimeoutException}. A request's own timeout is a deadline for the whole call.
 */
public final class LoadlineHttpClient extends HttpClient {
    private final HttpClient client;
    private final Caller caller;

    /** The JDK follows redirects out of sight, with all headers. So requests with ours go through a twin that follows none. */
    private final AtomicReference<@Nullable HttpClient> twin = new AtomicReference<>();

    private final AtomicBoolean closing = new AtomicBoolean();

    /** The calls that have no result yet, and one more until {@link #shutdown()}. */
    private final AtomicInteger users = new AtomicInteger(1);

    private LoadlineHttpClient(HttpClient client, Caller caller) {
        this.client = requireNonNull(client);
        this.caller = requireNonNull(caller);
    }

    public static HttpClient wrap(HttpClient client, Caller caller) {
        return new LoadlineHttpClient(client, caller);
    }

    @Override
    public <T> HttpResponse<T> send(HttpRequest request, HttpResponse.BodyHandler<T> handler)
            throws IOException, InterruptedException {
        Call<CompletableFuture<HttpResponse<T>>> call = prepare(request, handler, null, true);
        users.incrementAndGet();
        try {
            if (closing.get()) {
                throw new IOException("closed");
            }
            return call.await().get();
        } catch (InterruptedException e) {
            call.cancel();
            throw e;
        } catch (Exception e) {
            Throwable failure =
                    JdkAttempt.translate(e instanceof ExecutionException ? requireNonNull(e.getCause()) : e);
            if (failure instanceof InterruptedException interrupt) {
                throw interrupt;
            }
            if (failure instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw Call.asIoException(failure);
        } finally {
            leave();
        }
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(HttpRequest request, HttpResponse.BodyHandler<T> handler) {
        return sendAsync(request, handler, null);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Cancelling cannot fail.
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(
            HttpRequest request,
            HttpResponse.BodyHandler<T> handler,
            HttpResponse.@Nullable PushPromiseHandler<T> pushes) {
        Call<CompletableFuture<HttpResponse<T>>> call = prepare(request, handler, pushes, false);
        users.incrementAndGet();
        if (closing.get()) {
            leave();
            return CompletableFuture.failedFuture(new IOException("closed"));
        }
        CompletableFuture<HttpResponse<T>> response = call.start()
                .thenCompose(Function.identity())
                .exceptionallyCompose(
                        failure -> CompletableFuture.failedFuture(JdkAttempt.translate(Causes.unwrap(failure))));
        response.whenComplete((value, failure) -> {
            if (failure != null) {
                call.cancel();
            }
            leave();
        });
        return response;
    }

    /** The call's result is decided at the response's head, so that only one response ever meets the user's body handler. */
    private <T> Call<CompletableFuture<HttpResponse<T>>> prepare(
            HttpRequest request,
            HttpResponse.BodyHandler<T> handler,
            HttpResponse.@Nullable PushPromiseHandler<T> pushes,
            boolean blocking) {
        requireNonNull(handler);
        RequestContext context = RequestContext.current();
        Deadline own = request.timeout()
                .map(timeout -> Deadline.after(timeout, caller.time))
                .orElse(Deadline.none());
        // A body of unknown length may be a stream, which a second attempt would find empty.
        boolean stream =
                request.bodyPublisher().filter(body -> body.contentLength() < 0).isPresent();
        Repeat repeat = Repeat.of(
                request.method(),
                request.headers().firstValue(Headers.REPEATABLE).orElse(null),
                stream ? Repeat.NEVER : Repeat.FREELY);
        return caller.toHost(request.uri().getHost(), Uris.port(request.uri()))
                .in(context.withDeadline(context.deadline().earliest(own)))
                .prepare(repeat, attempt -> new JdkAttempt<>(this, attempt, handler, pushes, blocking).start(request));
    }

    HttpClient clientFor(URI uri) {
        if (followRedirects() == Redirect.NEVER || !caller.propagatesTo(uri.getHost(), Uris.port(uri))) {
            return client;
        }
        return requireNonNull(twin.updateAndGet(existing -> existing != null ? existing : newTwin()));
    }

    private HttpClient newTwin() {
        Builder builder =
                newBuilder().version(version()).sslContext(sslContext()).sslParameters(sslParameters());
        cookieHandler().ifPresent(builder::cookieHandler);
        connectTimeout().ifPresent(builder::connectTimeout);
        proxy().ifPresent(builder::proxy);
        authenticator().ifPresent(builder::authenticator);
        executor().ifPresent(builder::executor);
        return builder.build();
    }

    @Override
    public Optional<CookieHandler> cookieHandler() {
        return client.cookieHandler();
    }

    @Override
    public Optional<Duration> connectTimeout() {
        return client.connectTimeout();
    }

    @Override
    public Redirect followRedirects() {
        return client.followRedirects();
    }

    @Override
    public Optional<ProxySelector> proxy() {
        return client.proxy();
    }

    @Override
    public SSLContext sslContext() {
        return client.sslContext();
    }

    @Override
    public SSLParameters sslParameters() {
        return client.sslParameters();
    }

    @Override
    public Optional<Authenticator> authenticator() {
        return client.authenticator();
    }

    @Override
    public Version version() {
        return client.version();
    }

    @Override
    public Optional<Executor> executor() {
        return client.executor();
    }

    @Override
    public WebSocket.Builder newWebSocketBuilder() {
        return client.newWebSocketBuilder();
    }

    // From JDK 21 on, these override methods that would do nothing. The inherited close() is built on them.

    public void shutdown() {
        if (!closing.getAndSet(true)) {
            leave();
        }
    }

    /** The client must stay open for the retries of calls that are under way. */
    private void leave() {
        try {
            if (users.decrementAndGet() == 0) {
                invoke("shutdown");
            }
        } catch (ReflectiveOperationException e) {
            throw new UnsupportedOperationException("This JDK's client cannot be shut down", e);
        }
    }

    public void shutdownNow() throws ReflectiveOperationException {
        invoke("shutdownNow");
    }

    public boolean isTerminated() throws ReflectiveOperationException {
        return invoke("isTerminated");
    }

    public boolean awaitTermination(Duration duration) throws InterruptedException, ReflectiveOperationException {
        try {
            return invoke("awaitTermination", duration);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof InterruptedException interrupt) {
                throw interrupt;
            }
            throw e;
        }
    }

    private boolean invoke(String name, Object... arguments) throws ReflectiveOperationException {
        Method method = HttpClient.class.getMethod(
                name, Stream.of(arguments).map(Object::getClass).toArray(Class<?>[]::new));
        boolean all = true;
        for (HttpClient each : List.of(client, requireNonNullElse(twin.get(), client))) {
            all &= Boolean.TRUE.equals(method.invoke(each, arguments));
        }
        return all;
    }
}
