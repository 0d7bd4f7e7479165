package dev.loadline.apache;

import dev.loadline.core.Headers;
import dev.loadline.retry.Attempt;
import dev.loadline.retry.Call;
import dev.loadline.retry.Caller;
import dev.loadline.retry.Repeat;
import java.util.stream.Stream;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;

/** What the classic and the asynchronous client have in common. */
final class Messages {
    private static final String ATTEMPT = Attempt.class.getName();

    private Messages() {}

    static <T> Call<T> prepare(
            Caller caller, HttpRoute route, HttpRequest request, Repeat body, Call.Operation<T> operation) {
        Header marker = request.getFirstHeader(Headers.REPEATABLE);
        HttpHost host = route.getTargetHost();
        return caller.toHost(host.getHostName(), host.getPort())
                .prepare(Repeat.of(request.getMethod(), marker == null ? null : marker.getValue(), body), operation);
    }

    /** A context is not thread-safe, so a hedge gets one of its own. */
    static HttpClientContext contextFor(Attempt<?> attempt, HttpClientContext users) {
        HttpClientContext context = users;
        if (attempt.isHedge()) {
            context = new HttpClientContext(users);
            context.setRequestConfig(users.getRequestConfig());
            context.setAuthSchemeRegistry(users.getAuthSchemeRegistry());
            context.setCredentialsProvider(users.getCredentialsProvider());
            context.setCookieSpecRegistry(users.getCookieSpecRegistry());
            context.setCookieStore(users.getCookieStore());
            context.setUserToken(users.getUserToken());
        }
        context.setAttribute(ATTEMPT, attempt);
        return context;
    }

    /** The request must be a copy, or a redirect could inherit our headers. */
    static <R extends HttpRequest> R onSend(R request, HttpRoute route, HttpClientContext context) {
        request.removeHeaders(Headers.REPEATABLE);
        if (context.getAttribute(ATTEMPT) instanceof Attempt<?> attempt) {
            attempt.onSend(
                            route.getTargetHost().getHostName(),
                            route.getTargetHost().getPort())
                    .forEach(request::setHeader);
        }
        return request;
    }

    static <T extends HttpResponse> boolean respond(Attempt<T> attempt, T response) {
        return attempt.respond(
                response,
                response.getCode(),
                name -> Stream.of(response.getHeaders(name))
                        .map(Header::getValue)
                        .toList());
    }
}
