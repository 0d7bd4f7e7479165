package dev.loadline.spring;

import dev.loadline.core.Admission;
import dev.loadline.core.Decision;
import dev.loadline.core.Headers;
import dev.loadline.core.Outcome;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Ticket;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GatePermit;
import dev.loadline.shedding.Replies;
import dev.loadline.shedding.Reply;
import java.security.Principal;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.web.ErrorResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.util.context.Context;

/**
 * One WebFlux request, from its admission to the end of its handler.
 *
 * <p>The handler has a subscription of its own. Cancelling a subscription does not stop the threads and futures behind it,
 * so after a disconnect or a 504 the handler keeps running, and keeps its permit, until it ends or the grace runs out. Once
 * the response has begun, a disconnect cancels it at once.
 */
final class ReactiveExchange {
    private static final String ATTRIBUTE = ReactiveExchange.class.getName();

    private enum Writer {
        NOBODY_YET,
        HANDLER,
        LOADLINE
    }

    private final Gate gate;
    private final GatePermit permit;
    private final Answers answers;
    private final MonoSink<Void> sink;
    private final HeldResponse held;
    private final AtomicReference<Writer> writer = new AtomicReference<>(Writer.NOBODY_YET);
    private final Disposable.Swap work = Disposables.swap();

    /** The status that the handler's failure will probably get; zero without one. */
    private volatile int failedWith;

    /** Writes our own replies to the real response, and so ends the exchange. */
    private record Answers(ServerWebExchange exchange, ReactiveCors cors, MonoSink<Void> sink) {
        void send(Reply reply) {
            cors.answer(exchange, reply).subscribe(null, sink::error, sink::success, Context.of(sink.contextView()));
        }
    }

    private ReactiveExchange(Gate gate, GatePermit permit, Answers answers) {
        this.gate = gate;
        this.permit = permit;
        this.answers = answers;
        this.sink = answers.sink();
        this.held = HeldResponse.over(answers.exchange().getResponse(), this::claim);
    }

    static Mono<Void> filter(
            Gate gate,
            ReactiveCors cors,
            Connection connection,
            HandlerTable handlers,
            ServerWebExchange exchange,
            WebFilterChain chain) {
        return Mono.create(sink -> {
            // A composite disposes at once whatever is added after the cancellation.
            Disposable.Composite onCancel = Disposables.composite();
            sink.onCancel(onCancel);
            Answers answers = new Answers(exchange, cors, sink);
            Consumer<Decision> proceed = decision -> {
                if (decision instanceof Rejection rejection) {
                    answers.send(gate.replies().to(rejection));
                    return;
                }
                ReactiveExchange admitted = new ReactiveExchange(gate, (GatePermit) decision, answers);
                if (onCancel.add(admitted::onDisconnect)) {
                    admitted.run(chain, connection.executor());
                } else {
                    admitted.permit.release(Outcome.IGNORED);
                }
            };
            Admission admission = gate.admit(new ReactiveInbound(exchange.getRequest(), connection, handlers));
            if (admission instanceof Ticket ticket) {
                ticket.onDecision(decision -> connection.executor().execute(() -> proceed.accept(decision)));
                if (!onCancel.add(ticket::cancel)) {
                    ticket.cancel();
                }
            } else {
                admission.onDecision(proceed);
            }
        });
    }

    /** The second check, after authentication. */
    static Mono<Void> identify(ServerWebExchange exchange, WebFilterChain chain) {
        if (!(exchange.getAttribute(ATTRIBUTE) instanceof ReactiveExchange admitted)
                || !admitted.permit.needsPrincipal()) {
            return chain.filter(exchange);
        }
        return exchange.<Principal>getPrincipal()
                .map(Principal::getName)
                .singleOptional()
                .flatMap(name -> {
                    Rejection rejection = admitted.permit.identify(name.orElse(null));
                    if (rejection == null) {
                        return Mono.defer(() -> chain.filter(exchange)).contextWrite(admitted::withRequest);
                    }
                    return Mono.fromRunnable(
                            () -> admitted.overrule(admitted.gate.replies().to(rejection)));
                });
    }

    private Context withRequest(Context context) {
        return context.put(ContextAccessor.KEY, permit.context());
    }

    private void run(WebFilterChain chain, Executor executor) {
        answers.exchange().getAttributes().put(ATTRIBUTE, this);
        permit.whenOverdue(() -> executor.execute(() -> {
            if (overrule(gate.replies().overdue(permit.context()))) {
                permit.abandon(work::dispose);
            }
        }));
        try (RequestContext.Scope scope = gate.enter(permit)) {
            work.update(Mono.defer(() -> chain.filter(
                            answers.exchange().mutate().response(held).build()))
                    .contextWrite(this::withRequest)
                    .subscribe(null, this::onError, () -> finish(null), Context.of(sink.contextView())));
        } catch (Error fatal) {
            permit.release(Outcome.FAILED);
            throw fatal;
        }
    }

    /** The handler is about to send its head. Returns false if Loadline has answered in its place. */
    private boolean claim() {
        if (isStream() && writer.get() == Writer.NOBODY_YET && !permit.becomeStream()) {
            overrule(gate.replies().tooManyStreams(permit.context()));
        }
        if (Replies.forbidsRetry(failedWith > 0 ? failedWith : held.status(), permit.context())) {
            held.getHeaders().set(Headers.RETRY, "no");
        }
        return writer.compareAndSet(Writer.NOBODY_YET, Writer.HANDLER);
    }

    /** A WebSocket's whole session runs inside the chain. Spring completes the response just before the server makes it a 101. */
    private boolean isStream() {
        boolean upgrades = held.isHeadOnly()
                && held.status() == 200
                && "websocket"
                        .equalsIgnoreCase(
                                answers.exchange().getRequest().getHeaders().getUpgrade());
        return Replies.isStream(
                upgrades ? 101 : held.status(), held.getHeaders().getFirst(HttpHeaders.CONTENT_TYPE));
    }

    private boolean overrule(Reply reply) {
        boolean first = writer.compareAndSet(Writer.NOBODY_YET, Writer.LOADLINE);
        if (first) {
            answers.send(reply);
        }
        return first;
    }

    private void onError(Throwable failure) {
        Replies.Escape escape = gate.replies().toEscaped(failure, permit.context());
        if (escape != null && writer.get() != Writer.HANDLER) {
            permit.release(escape.outcome());
            overrule(escape.reply());
        } else {
            failedWith = failure instanceof ErrorResponse response
                    ? response.getStatusCode().value()
                    : 500;
            finish(failure);
        }
    }

    private void finish(@Nullable Throwable failure) {
        try {
            held.handOver();
        } finally {
            permit.release(Outcome.ofStatus(failure == null ? held.status() : failedWith));
        }
        if (writer.get() == Writer.LOADLINE) {
            return;
        }
        if (failure == null) {
            sink.success();
        } else {
            sink.error(failure);
        }
    }

    private void onDisconnect() {
        if (writer.compareAndSet(Writer.NOBODY_YET, Writer.LOADLINE)) {
            permit.abandon(work::dispose);
        } else if (writer.get() == Writer.HANDLER) {
            // A client that closes on the last byte can get here before the completion does.
            permit.release(Outcome.ofStatus(held.status()));
            work.dispose();
        }
    }
}
