package dev.loadline.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.Headers;
import dev.loadline.core.RequestContext;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateSnapshot;
import dev.loadline.testkit.App;
import dev.loadline.testkit.ServerContract;
import dev.loadline.testkit.Wire;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.ReactorHttpHandlerAdapter;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.adapter.WebHttpHandlerBuilder;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

class WebFluxContractTest extends ServerContract {
    private final Semaphore cancellations = new Semaphore(0);

    @Override
    protected Server startServer(Map<String, String> settings) {
        Gate gate = Gate.builder().settings(settings).time(time, new Random(1)).build();
        GenericApplicationContext empty = new GenericApplicationContext();
        empty.refresh();
        ReactiveCors cors = new ReactiveCors(empty);
        HttpHandler handler = WebHttpHandlerBuilder.webHandler(this::handle)
                .filter((exchange, chain) -> {
                    Connection real = Connection.of(exchange);
                    Connection prompt = new Connection(real.executor(), 0, real.peerAddress(), real.headers());
                    return ReactiveExchange.filter(gate, cors, prompt, new HandlerTable(), exchange, chain);
                })
                .build();
        DisposableServer server = HttpServer.create()
                .host("127.0.0.1")
                .port(0)
                .handle(new ReactorHttpHandlerAdapter(handler))
                .bindNow();
        return new Server() {
            @Override
            public int port() {
                return server.port();
            }

            @Override
            public Load load() {
                GateSnapshot state = gate.snapshot();
                return new Load(
                        state.inFlight(),
                        state.waiting(),
                        state.openStreams(),
                        state.rejected().total());
            }

            @Override
            public void stop() {
                server.disposeNow();
            }
        };
    }

    private Mono<Void> handle(ServerWebExchange exchange) {
        ServerHttpResponse response = exchange.getResponse();
        Function<String, DataBuffer> buffer = text -> response.bufferFactory().wrap(text.getBytes(UTF_8));
        Mono<String> body = DataBufferUtils.join(exchange.getRequest().getBody())
                .map(joined -> {
                    String text = joined.toString(UTF_8);
                    DataBufferUtils.release(joined);
                    return text;
                });
        return body.defaultIfEmpty("")
                .flatMap(text -> Mono.deferContextual(context -> {
                    App.Answer answer = app.handle(
                            exchange.getRequest().getPath().value(), context.get(RequestContext.class), text);
                    Mono<String> ready = Mono.fromFuture(answer.body(), true).doOnCancel(cancellations::release);
                    if (!answer.events()) {
                        return ready.flatMap(report -> {
                            response.getHeaders().set(Headers.REJECTED, "RELAYED");
                            return response.writeWith(Mono.just(buffer.apply(report)));
                        });
                    }
                    response.getHeaders().setContentType(MediaType.TEXT_EVENT_STREAM);
                    return response.writeAndFlushWith(
                            Flux.just(Mono.just(":\n\n").map(buffer), ready.map(buffer)));
                }));
    }

    @Test
    void aHandlerCannotClaimThatItNeverRan() throws Exception {
        start();
        assertThat(call("GET /a").header(Headers.REJECTED)).isNull();
    }

    @Test
    void aDisconnectFreesAWaiterAndCancelsAStreamAtOnceAndOtherWorkAfterTheGrace() throws Exception {
        start("limit.fixed=1");
        Wire stream = run("/events");
        stream.readHead();
        Wire running = run("/hold");
        enqueue("GET /waiter").close();
        await(() -> load().waiting() == 0);

        stream.close();
        await(() -> load().streams() == 0 && cancellations.availablePermits() == 1);

        int timers = time.pendingTasks();
        running.close();
        await(() -> time.pendingTasks() > timers);
        assertThat(load().inFlight()).isEqualTo(1);
        time.advance(Duration.ofSeconds(5));
        assertThat(load().inFlight()).isZero();
        assertThat(cancellations.availablePermits()).isEqualTo(2);
    }

    @Test
    void anEscapedSlashOrSemicolonEarnsNoExemption() throws Exception {
        start("limit.fixed=1", "queue.size=0", "routes.ping.path=/ping/**", "routes.ping.exempt=true");
        run("/hold");
        for (String path : List.of("/ping%2Fx", "/ping%3Bx", "/actuator%2Fhealth")) {
            assertThat(call("GET " + path).status()).as(path).isEqualTo(503);
        }
    }
}
