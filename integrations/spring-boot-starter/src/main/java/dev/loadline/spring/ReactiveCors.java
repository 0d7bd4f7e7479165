package dev.loadline.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.shedding.Reply;
import java.util.List;
import java.util.function.Function;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.cors.reactive.CorsUtils;
import org.springframework.web.cors.reactive.CorsWebFilter;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Writes Loadline's replies under the application's CORS policy. It is to WebFlux what {@link ServletFramework} is to servlets. */
final class ReactiveCors {
    private final SingletonSupplier<Policies> policies;

    /** Typed loosely, because Spring Security is optional. */
    private record Policies(List<CorsWebFilter> filters, List<?> securityChains, List<HandlerMapping> mappings) {}

    ReactiveCors(ApplicationContext context) {
        this.policies = SingletonSupplier.of(() -> new Policies(
                context.getBeanProvider(CorsWebFilter.class).orderedStream().toList(),
                OptionalBeans.of(context, "org.springframework.security.web.server.SecurityWebFilterChain"),
                context.getBeanProvider(HandlerMapping.class).orderedStream().toList()));
    }

    Mono<Void> answer(ServerWebExchange exchange, Reply reply) {
        Mono<Void> write = Mono.defer(() -> write(reply, exchange.getResponse()));
        if (exchange.getRequest().getHeaders().getOrigin() == null) {
            return write;
        }
        // Finding the handler applies its policy.
        Mono<Void> rest = Flux.fromIterable(policies.obtain().mappings())
                .concatMap(mapping -> mapping.getHandler(exchange))
                .next()
                .onErrorComplete()
                .then(Mono.defer(
                        () -> isAnswered(exchange) ? exchange.getResponse().setComplete() : write));
        return Flux.concat(
                        securityFilters(exchange),
                        Flux.fromIterable(policies.obtain().filters()))
                .ofType(CorsWebFilter.class)
                .next()
                .onErrorComplete()
                .map(filter -> filter.filter(exchange, unused -> rest))
                .defaultIfEmpty(rest)
                .flatMap(Function.identity());
    }

    private Flux<WebFilter> securityFilters(ServerWebExchange exchange) {
        return Flux.fromIterable(policies.obtain().securityChains())
                .filterWhen(chain -> ((SecurityWebFilterChain) chain).matches(exchange))
                .next()
                .flatMapMany(chain -> ((SecurityWebFilterChain) chain).getWebFilters());
    }

    private static boolean isAnswered(ServerWebExchange exchange) {
        return HttpStatus.FORBIDDEN.equals(exchange.getResponse().getStatusCode())
                || (CorsUtils.isPreFlightRequest(exchange.getRequest()) && allowsOrigin(exchange.getResponse()));
    }

    private static boolean allowsOrigin(ServerHttpResponse response) {
        return response.getHeaders().getAccessControlAllowOrigin() != null;
    }

    private static Mono<Void> write(Reply reply, ServerHttpResponse response) {
        byte[] body = reply.body().getBytes(UTF_8);
        response.setStatusCode(HttpStatusCode.valueOf(reply.status()));
        (allowsOrigin(response) ? reply.exposed() : reply).headers().forEach(response.getHeaders()::set);
        response.getHeaders().setContentLength(body.length);
        return response.writeWith(Mono.just(response.bufferFactory().wrap(body)));
    }
}
