package dev.loadline.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.loadline.core.Headers;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.retry.Caller;
import dev.loadline.retry.LoadlineHttpClient;
import dev.loadline.retry.internal.RetryAfter;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * A handler that POSTs each message's value to an endpoint. 2xx means done. 429 and 503 slow the consumer down, and
 * their {@code Retry-After} is obeyed. 400, 413, 422 and 431 mean poison. Anything else is a failure.
 */
public final class HttpPush implements MessageHandler {
    private static final Set<Integer> POISON = Set.of(400, 413, 422, 431);
    private static final Pattern MEDIA_TYPE = Pattern.compile("[!-~]+/[ -~]+");

    private final Supplier<HttpRequest.Builder> requests;
    private final HttpClient client;

    private HttpPush(Supplier<HttpRequest.Builder> requests, HttpClient client) {
        this.requests = requests;
        this.client = client;
    }

    public static HttpPush to(URI endpoint) {
        // The consumer has retries and a breaker of its own. Many servers mishandle an upgrade to HTTP/2 with a body.
        return to(
                HttpRequest.newBuilder(endpoint)::copy,
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build(),
                Caller.builder()
                        .destination("default", to -> to.attempts(1).breaker(false))
                        .build());
    }

    /** With your own client and caller. The supplier gives a new builder each time, with the address and any headers. */
    public static HttpPush to(Supplier<HttpRequest.Builder> requests, HttpClient client, Caller caller) {
        return new HttpPush(requireNonNull(requests), LoadlineHttpClient.wrap(client, caller));
    }

    @Override
    public void handle(Message message) throws IOException, InterruptedException {
        HttpRequest request = request(message);
        // Without the handler's long deadline, the caller's timeout for the endpoint applies. The JDK's sendAsync would
        // start a thread for each response on a machine with two processors.
        try (RequestContext.Scope scope = RequestContext.current().detached().enter()) {
            check(client.send(request, HttpResponse.BodyHandlers.discarding()));
        } catch (IOException e) {
            throw new IOException("Cannot push to " + shown(request.uri()), e);
        }
    }

    /** Credentials may be in the rest. */
    private static String shown(URI uri) {
        return uri.getHost() + (uri.getPort() < 0 ? "" : ":" + uri.getPort());
    }

    private HttpRequest request(Message message) {
        HttpRequest.Builder request = requests.get()
                .POST(HttpRequest.BodyPublishers.ofByteArray(requireNonNullElse(message.value(), new byte[0])))
                .header(DeadLetters.TOPIC, escape(message.topic()))
                .header(DeadLetters.ID, escape(message.id()));
        if (message.key() != null) {
            request.header(Headers.KEY, escape(message.key()));
        }
        message.headers().forEach((name, value) -> {
            request.header("Loadline-Header-" + escape(name), escape(value));
            if (name.equalsIgnoreCase("Content-Type")
                    && MEDIA_TYPE.matcher(value).matches()) {
                request.setHeader("Content-Type", value);
            }
        });
        return request.build();
    }

    private static String escape(String text) {
        return escape(text.getBytes(UTF_8));
    }

    private static String escape(byte[] bytes) {
        return URLEncoder.encode(new String(bytes, StandardCharsets.ISO_8859_1), StandardCharsets.ISO_8859_1)
                .replace("+", "%20");
    }

    private static void check(HttpResponse<?> response) {
        int status = response.statusCode();
        if (status == 429 || status == 503) {
            long waitNanos = RetryAfter.nanos(
                    response.headers().firstValue("Retry-After").orElse(null),
                    response.headers().firstValue("Date").orElse(null));
            throw new RejectedException(new Rejection(Reason.THROTTLED, Duration.ofNanos(waitNanos)));
        }
        if (status / 100 != 2) {
            String why = shown(response.uri()) + " answered " + status;
            throw POISON.contains(status) ? new PoisonException(why) : new IllegalStateException(why);
        }
    }
}
