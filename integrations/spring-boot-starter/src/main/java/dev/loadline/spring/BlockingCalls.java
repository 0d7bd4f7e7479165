package dev.loadline.spring;

import dev.loadline.retry.Caller;
import dev.loadline.retry.Destination;
import dev.loadline.retry.Repeat;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.support.HttpRequestWrapper;

/** Makes the calls of {@code RestClient} and {@code RestTemplate} through the caller. */
record BlockingCalls(Caller caller, BooleanSupplier mayRepeat) implements ClientHttpRequestInterceptor {
    @Override
    public ClientHttpResponse intercept(HttpRequest request, byte[] body, ClientHttpRequestExecution execution)
            throws IOException {
        Destination destination = Messages.destination(caller, request.getURI());
        if (destination == null) {
            return execution.execute(request, body);
        }
        Repeat repeat = Messages.repeat(
                request.getMethod(), request.getHeaders(), mayRepeat.getAsBoolean() ? Repeat.FREELY : Repeat.NEVER);
        return destination
                .<ClientHttpResponse>prepare(repeat, attempt -> {
                    HttpHeaders headers = new HttpHeaders();
                    Messages.prepare(request.getHeaders(), headers, request.getURI(), attempt);
                    HttpRequest sent = new HttpRequestWrapper(request) {
                        @Override
                        public HttpHeaders getHeaders() {
                            return headers;
                        }
                    };
                    new BlockingAttempt(attempt).run(request.getMethod(), () -> execution.execute(sent, body));
                })
                .awaitIo();
    }
}
