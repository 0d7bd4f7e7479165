package dev.loadline.spring;

import java.io.IOException;
import org.apache.hc.client5.http.impl.DefaultHttpRequestRetryStrategy;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.core5.concurrent.Cancellable;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.protocol.HttpContext;

/** Spring picks Apache's client when it is there. That one ignores interrupts and retries by itself, which our attempts must not. */
final class ApacheTransport extends DefaultHttpRequestRetryStrategy {
    private ApacheTransport() {}

    static void install(HttpClientBuilder builder) {
        builder.setRetryStrategy(new ApacheTransport())
                .addExecInterceptorFirst("loadline-spring", (request, scope, chain) -> {
                    BlockingAttempt attempt = BlockingAttempt.SENDING.get();
                    if (attempt != null && scope.originalRequest instanceof Cancellable cancellable) {
                        attempt.abortWith(cancellable::cancel);
                    }
                    return chain.proceed(request, scope);
                });
    }

    @Override
    public boolean retryRequest(HttpRequest request, IOException failure, int count, HttpContext context) {
        return BlockingAttempt.SENDING.get() == null && super.retryRequest(request, failure, count, context);
    }

    @Override
    public boolean retryRequest(HttpResponse response, int count, HttpContext context) {
        return BlockingAttempt.SENDING.get() == null && super.retryRequest(response, count, context);
    }
}
