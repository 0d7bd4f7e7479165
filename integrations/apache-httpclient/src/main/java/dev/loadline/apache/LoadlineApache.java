package dev.loadline.apache;

import static java.util.Objects.requireNonNull;

import dev.loadline.retry.Caller;
import java.io.IOException;
import org.apache.hc.client5.http.impl.async.HttpAsyncClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;

/** Sets a builder up so that its client makes requests through a {@link Caller}. A refusal is an {@link IOException}. */
public final class LoadlineApache {
    private LoadlineApache() {}

    /** This turns off the client's own retries, which would repeat a POST. */
    public static HttpClientBuilder wrap(HttpClientBuilder builder, Caller caller) {
        return builder.disableAutomaticRetries()
                .addExecInterceptorFirst("loadline", new ClassicExec(requireNonNull(caller)))
                .addExecInterceptorLast("loadline-wire", ClassicExec::onWire);
    }

    public static HttpAsyncClientBuilder wrap(HttpAsyncClientBuilder builder, Caller caller) {
        return builder.disableAutomaticRetries()
                .addExecInterceptorFirst("loadline", new AsyncExec(requireNonNull(caller)))
                .addExecInterceptorLast("loadline-wire", AsyncExec::onWire);
    }
}
