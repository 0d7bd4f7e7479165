package dev.loadline.okhttp;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.loadline.core.Headers;
import dev.loadline.core.RequestContext;
import dev.loadline.retry.Attempt;
import dev.loadline.retry.Call;
import dev.loadline.retry.Caller;
import dev.loadline.retry.Repeat;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import okhttp3.EventListener;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.ResponseBody;
import okio.Buffer;
import okio.ForwardingSource;
import okio.Okio;
import okio.Source;
import org.jspecify.annotations.Nullable;

/**
 * Makes an {@link OkHttpClient}'s calls through a {@link Caller}. OkHttp can cancel only a whole call, so each attempt is a clone
 * of the user's call, and passes the user's interceptors and event listener as a call of its own.
 */
public final class LoadlineOkHttp {
    private static final String RETRY_AFTER = "Retry-After";
    private static final String HIDDEN_RETRY_AFTER = "Loadline-Hidden-Retry-After";

    private static final ThreadLocal<Boolean> CLONING = ThreadLocal.withInitial(() -> false);

    private final OkHttpClient client;
    private final Caller caller;
    private final Cache<okhttp3.Call, Origin> unstarted =
            Caffeine.newBuilder().weakKeys().build();

    private final Map<okhttp3.Call, Attempt<Response>> attempts = new ConcurrentHashMap<>();
    private final IdleConnections idle = new IdleConnections();

    /** Remembers the context in which the user made a call, since {@code enqueue} runs it elsewhere, and hears its cancellation. */
    private static final class Origin extends EventListener {
        final RequestContext context = RequestContext.current();
        volatile @Nullable Call<Response> call;

        @Override
        public void canceled(okhttp3.Call users) {
            Call<Response> begun = call;
            if (begun != null) {
                begun.cancel();
            }
        }
    }

    private LoadlineOkHttp(OkHttpClient client, Caller caller) {
        this.client = client;
        this.caller = requireNonNull(caller);
    }

    /** Wrap last: a client derived from the result must not get another event listener. A refusal is an {@link IOException}. */
    public static OkHttpClient wrap(OkHttpClient client, Caller caller) {
        LoadlineOkHttp wrapper = new LoadlineOkHttp(client, caller);
        OkHttpClient.Builder builder =
                client.newBuilder().retryOnConnectionFailure(false).eventListenerFactory(wrapper::listenerFor);
        builder.interceptors().add(0, wrapper::onCall);
        builder.networkInterceptors().add(0, wrapper::onWire);
        return builder.addInterceptor(chain -> rename(chain.proceed(chain.request()), HIDDEN_RETRY_AFTER, RETRY_AFTER))
                .build();
    }

    private EventListener listenerFor(okhttp3.Call call) {
        return CLONING.get() ? client.eventListenerFactory().create(call) : unstarted.get(call, unused -> new Origin());
    }

    private Response onCall(Interceptor.Chain chain) throws IOException {
        Request request = chain.request();
        if (attempts.get(chain.call()) != null || request.header("Upgrade") != null) {
            return chain.proceed(request);
        }
        Origin origin = requireNonNullElseGet(unstarted.asMap().remove(chain.call()), Origin::new);
        RequestBody body = request.body();
        Repeat repeat = Repeat.of(
                request.method(),
                request.header(Headers.REPEATABLE),
                body == null ? Repeat.FREELY : body.isOneShot() || body.isDuplex() ? Repeat.NEVER : Repeat.IN_TURN);
        Call<Response> call = caller.toHost(request.url().host(), request.url().port())
                .in(origin.context)
                .prepare(repeat, attempt -> send(chain.call(), attempt));
        origin.call = call;
        if (chain.call().isCanceled()) {
            call.cancel();
        }
        return call.awaitIo();
    }

    private void send(okhttp3.Call users, Attempt<Response> attempt) throws IOException {
        Response response = null;
        while (response == null) {
            okhttp3.Call copy;
            CLONING.set(true);
            try {
                copy = users.clone();
            } finally {
                CLONING.set(false);
            }
            attempt.onCancel(copy::cancel);
            attempts.put(copy, attempt);
            try {
                response = watched(copy.execute(), attempt);
            } catch (IdleConnections.Closed e) {
                // Nothing was sent, and the pool has one dead connection less.
            } finally {
                attempts.remove(copy);
            }
        }
        if (!attempt.respond(response, response.code(), response::headers)) {
            response.close();
        }
    }

    private Response onWire(Interceptor.Chain chain) throws IOException {
        Attempt<Response> attempt = attempts.get(chain.call());
        Request request = chain.request();
        if (attempt == null) {
            return chain.proceed(request);
        }
        okhttp3.Connection connection = requireNonNull(chain.connection());
        if (!attempt.wasSent() && (request.body() != null || attempt.context().attempt() > 1)) {
            idle.check(connection);
        }
        Request.Builder builder = request.newBuilder().removeHeader(Headers.REPEATABLE);
        attempt.onSend(request.url().host(), request.url().port()).forEach(builder::header);
        Response response = chain.proceed(builder.build());
        idle.onUsed(connection);
        // OkHttp would repeat any request on a zero, and throw on a huge number.
        return response.code() == 503 ? rename(response, RETRY_AFTER, HIDDEN_RETRY_AFTER) : response;
    }

    private static Response rename(Response response, String from, String to) {
        if (response.header(from) == null) {
            return response;
        }
        Response.Builder builder = response.newBuilder().removeHeader(from);
        response.headers(from).forEach(value -> builder.addHeader(to, value));
        return builder.build();
    }

    private static Response watched(Response response, Attempt<Response> attempt) {
        ResponseBody body = requireNonNull(response.body());
        if (body.contentLength() == 0) {
            return response;
        }
        attempt.expectBody();
        Source source = new ForwardingSource(body.source()) {
            @Override
            public long read(Buffer sink, long most) throws IOException {
                return attempt.read(() -> super.read(sink, most));
            }

            @Override
            public void close() throws IOException {
                try {
                    super.close();
                } finally {
                    attempt.onBodyEnd();
                }
            }
        };
        return response.newBuilder()
                .body(ResponseBody.create(Okio.buffer(source), body.contentType(), body.contentLength()))
                .build();
    }
}
