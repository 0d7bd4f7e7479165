package dev.loadline.retry;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Headers;
import dev.loadline.core.RejectedException;
import dev.loadline.core.internal.Causes;
import dev.loadline.retry.internal.Uris;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One attempt on the JDK's client, with any redirects that we have to follow for it. */
final class JdkAttempt<T> {
    private static final int MOST_REDIRECTS = 4;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    private static final Pattern CREDENTIALS = Pattern.compile("(?i)authorization|proxy-authorization|cookie|host");

    private final LoadlineHttpClient wrapper;
    private final Attempt<CompletableFuture<HttpResponse<T>>> attempt;
    private final HttpResponse.BodyHandler<T> handler;
    private final HttpResponse.@Nullable PushPromiseHandler<T> pushes;
    private final boolean blocking;
    private final CompletableFuture<HttpResponse<T>> response = new CompletableFuture<>();
    private volatile @Nullable Future<?> exchange;
    private volatile @Nullable JdkBody<T> body;
    private volatile @Nullable HttpRequest redirect;
    private int redirects;

    JdkAttempt(
            LoadlineHttpClient wrapper,
            Attempt<CompletableFuture<HttpResponse<T>>> attempt,
            HttpResponse.BodyHandler<T> handler,
            HttpResponse.@Nullable PushPromiseHandler<T> pushes,
            boolean blocking) {
        this.wrapper = wrapper;
        this.attempt = attempt;
        this.handler = handler;
        this.pushes = pushes;
        this.blocking = blocking;
    }

    static Throwable translate(Throwable failure) {
        if (failure instanceof RejectedException) {
            return Call.asIoException(failure);
        }
        Throwable timeout = Causes.find(failure, DeadlineExceededException.class);
        return timeout == null ? failure : new HttpTimeoutException(timeout.getMessage()).initCause(timeout);
    }

    void start(HttpRequest request) {
        String server =
                attempt.chooseServer(request.headers().firstValue(Headers.KEY).orElse(null));
        URI uri = request.uri();
        send(
                server == null
                        ? request
                        : copy(request, name -> true)
                                .uri(URI.create(uri.getScheme() + "://" + server + uri.getRawPath()
                                        + (uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery())))
                                .build());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Every end reaches onEnd.
    private void send(HttpRequest request) {
        URI uri = request.uri();
        HttpClient client = wrapper.clientFor(uri);
        HttpRequest.Builder builder = copy(request, name -> !name.equalsIgnoreCase(Headers.REPEATABLE));
        attempt.onSend(uri.getHost(), Uris.port(uri)).forEach(builder::setHeader);
        boolean mayRedirectUnseen = client.followRedirects() != HttpClient.Redirect.NEVER;
        boolean direct = !mayRedirectUnseen && redirects == 0;
        HttpResponse.BodyHandler<T> atHead = head -> onHead(request, head, direct, !mayRedirectUnseen);
        try {
            if (blocking) {
                attempt.onCancel(this::cancel);
                onEnd(request, attempt.interruptibly(() -> client.send(builder.build(), atHead)), null, direct);
            } else {
                CompletableFuture<HttpResponse<T>> sent = client.sendAsync(builder.build(), atHead, pushes);
                exchange = sent;
                attempt.onCancel(this::cancel);
                sent.whenComplete((value, failure) -> onEnd(request, value, failure, direct));
            }
        } catch (Exception e) {
            onEnd(request, null, e, direct);
        }
    }

    /** Without the timeout, which has become the deadline. The JDK's own timer would race ours and count as a failure. */
    private static HttpRequest.Builder copy(HttpRequest request, Predicate<String> keepsHeader) {
        HttpRequest.Builder builder = HttpRequest.newBuilder(request, (name, value) -> keepsHeader.test(name));
        return request.timeout().isPresent() ? builder.timeout(Duration.ofDays(365)) : builder;
    }

    @SuppressWarnings("NullAway") // Nobody reads a discarded body.
    private HttpResponse.BodySubscriber<T> onHead(
            HttpRequest request, HttpResponse.ResponseInfo head, boolean direct, boolean oursToFollow) {
        redirect = oursToFollow ? redirectOf(request, head) : null;
        if (redirect != null) {
            return HttpResponse.BodySubscribers.replacing(null);
        }
        attempt.expectBody();
        Verdict verdict = Verdict.ofResponse(head.statusCode(), head.headers()::allValues, direct);
        if (!attempt.end(response, null, verdict)) {
            return HttpResponse.BodySubscribers.replacing(null);
        }
        JdkBody<T> watched = new JdkBody<>(handler.apply(head), attempt::onBodyEnd);
        body = watched;
        attempt.onCancel(this::cancel);
        return watched;
    }

    /** By the JDK's own rules. Null if the response is final. */
    private @Nullable HttpRequest redirectOf(HttpRequest request, HttpResponse.ResponseInfo head) {
        int status = head.statusCode();
        if (wrapper.followRedirects() == HttpClient.Redirect.NEVER
                || !REDIRECTS.contains(status)
                || redirects == MOST_REDIRECTS) {
            return null;
        }
        URI from = request.uri();
        URI to = head.headers().firstValue("Location").map(from::resolve).orElse(null);
        if (to == null
                || (wrapper.followRedirects() == HttpClient.Redirect.NORMAL
                        && Uris.isSecure(from)
                        && !Uris.isSecure(to))) {
            return null;
        }
        boolean sameOrigin = Uris.isSecure(from) == Uris.isSecure(to)
                && from.getRawAuthority().equals(to.getRawAuthority());
        HttpRequest.Builder next = copy(
                        request,
                        name -> sameOrigin || !CREDENTIALS.matcher(name).matches())
                .uri(to);
        return (status == 303 || (status < 303 && request.method().equals("POST")) ? next.GET() : next).build();
    }

    private void onEnd(
            HttpRequest request, @Nullable HttpResponse<T> value, @Nullable Throwable thrown, boolean direct) {
        HttpRequest next = redirect;
        redirect = null;
        if (thrown == null) {
            if (next != null) {
                redirects++;
                send(next);
            } else {
                response.complete(value);
            }
            return;
        }
        Throwable failure = Causes.unwrap(thrown);
        boolean connected = !Causes.isFailureToConnect(failure);
        if (connected && (request.method().equals("GET") || request.method().equals("HEAD"))) {
            attempt.countResend();
        }
        attempt.end(null, failure, Verdict.ofTransport(failure, connected || !direct));
        response.completeExceptionally(requireNonNullElse(attempt.stoppedBy(), failure));
        attempt.onBodyEnd();
    }

    private void cancel() {
        Throwable why = translate(requireNonNullElseGet(attempt.stoppedBy(), CancellationException::new));
        response.completeExceptionally(why);
        JdkBody<T> open = body;
        if (open != null) {
            open.abort(why);
        }
        Future<?> sent = exchange;
        if (sent != null) {
            sent.cancel(true);
        }
    }
}
