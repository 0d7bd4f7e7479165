package dev.loadline.spring;

import dev.loadline.core.Headers;
import dev.loadline.core.RequestContext;
import dev.loadline.retry.Attempt;
import dev.loadline.retry.Call;
import dev.loadline.retry.Caller;
import dev.loadline.retry.Destination;
import dev.loadline.retry.Repeat;
import java.io.IOException;
import org.springframework.web.reactive.function.BodyInserters;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** Makes the calls of {@code WebClient} through the caller. */
record ReactiveCalls(Caller caller) implements ExchangeFilterFunction {
    static WebClient.Builder install(WebClient.Builder builder, Caller caller) {
        return builder.filters(filters -> {
            filters.removeIf(ReactiveCalls.class::isInstance);
            filters.add(new ReactiveCalls(caller));
        });
    }

    @Override
    public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
        Destination destination = Messages.destination(caller, request.url());
        if (destination == null) {
            return next.exchange(request);
        }
        // Any body may be a publisher that a second attempt would find empty, unless the caller says otherwise.
        boolean replayable =
                request.body() == BodyInserters.empty() || request.headers().getFirst(Headers.REPEATABLE) != null;
        Repeat repeat = Messages.repeat(request.method(), request.headers(), replayable ? Repeat.FREELY : Repeat.NEVER);
        return Mono.deferContextual(context -> {
            Call<ClientResponse> call = destination
                    .in(context.<RequestContext>getOrEmpty(ContextAccessor.KEY).orElseGet(RequestContext::current))
                    .prepare(repeat, attempt -> send(attempt, request, next, context));
            return Mono.fromFuture(call.start()).doOnDiscard(ClientResponse.class, ReactiveCalls::discard);
        });
    }

    private static void send(
            Attempt<ClientResponse> attempt, ClientRequest request, ExchangeFunction next, ContextView context) {
        ClientRequest sent = ClientRequest.from(request)
                .headers(headers -> Messages.prepare(request.headers(), headers, request.url(), attempt))
                .build();
        Sinks.Empty<Void> stop = Sinks.empty();
        Disposable exchange = next.exchange(sent)
                .single()
                .subscribe(response -> onHead(attempt, response, stop), attempt::fail, null, Context.of(context));
        attempt.onCancel(() -> {
            stop.emitError(attempt.explain(new IOException("Canceled")), Sinks.EmitFailureHandler.FAIL_FAST);
            exchange.dispose();
        });
    }

    private static void onHead(Attempt<ClientResponse> attempt, ClientResponse response, Sinks.Empty<Void> stop) {
        ClientResponse watched = response.mutate()
                .body(body -> body.takeUntilOther(stop.asMono()).doFinally(signal -> attempt.onBodyEnd()))
                .build();
        attempt.expectBody();
        if (!attempt.respond(watched, response.statusCode().value(), response.headers()::header)) {
            discard(watched);
        }
    }

    private static void discard(ClientResponse response) {
        response.releaseBody().onErrorComplete().subscribe();
    }
}
