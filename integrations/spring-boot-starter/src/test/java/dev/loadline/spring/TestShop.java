package dev.loadline.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.testkit.App;
import java.security.Principal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.http.codec.ServerSentEvent;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;
import org.springframework.security.oauth2.jwt.NimbusReactiveJwtDecoder;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.util.matcher.ServerWebExchangeMatchers;
import org.springframework.web.bind.annotation.CrossOrigin;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.handler.SimpleUrlHandlerMapping;
import org.springframework.web.reactive.socket.WebSocketHandler;
import org.springframework.web.reactive.socket.server.WebSocketService;
import org.springframework.web.reactive.socket.server.support.HandshakeWebSocketService;
import org.springframework.web.reactive.socket.server.upgrade.ReactorNettyRequestUpgradeStrategy;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** One controller for both stacks, behind real Spring Security: bearer tokens under /secure, and CSRF tokens for any POST. */
@RestController
@EnableAsync
@Import({TestShop.OnServlets.class, TestShop.OnWebFlux.class, TestShop.Mailer.class})
class TestShop {
    static final String ORIGIN = "https://shop.example";
    private static final SecretKeySpec KEY = new SecretKeySpec("k".repeat(32).getBytes(UTF_8), "HmacSHA256");

    private final App app;
    private final Mailer mailer;

    TestShop(App app, Mailer mailer) {
        this.app = app;
        this.mailer = mailer;
    }

    static String bearer(String user) throws JOSEException {
        SignedJWT token = new SignedJWT(
                new JWSHeader(JWSAlgorithm.HS256),
                new JWTClaimsSet.Builder().subject(user).build());
        token.sign(new MACSigner(KEY));
        return "Authorization: Bearer " + token.serialize();
    }

    static String report() {
        RequestContext context = RequestContext.current();
        return context.route() + " " + context.priority().label() + " "
                + (context.deadline().isFinite()
                        ? Math.round(context.deadline().remaining().toMillis() / 1e3) + "s"
                        : "none");
    }

    private static CorsConfiguration policy() {
        CorsConfiguration policy = new CorsConfiguration().applyPermitDefaultValues();
        policy.setAllowedOrigins(List.of(ORIGIN));
        return policy;
    }

    @CrossOrigin(ORIGIN)
    @RequestMapping({"/hold", "/refused", "/late"})
    Mono<String> toldBy(@RequestHeader(name = "Does", defaultValue = "/hold") String path) {
        return Mono.fromFuture(app.handle(path, RequestContext.current(), "").body());
    }

    @PostMapping("/checkout")
    @Loadline(priority = Priority.CRITICAL, timeout = "${checkout.timeout:20s}")
    String checkout() {
        return report();
    }

    @GetMapping("/orders/{id:\\d+}")
    @Loadline(priority = Priority.LOW)
    String order() {
        return report();
    }

    @GetMapping({"/users/{name}", "/orders/7", "/files/{*rest}"})
    String other() {
        return report();
    }

    @GetMapping("/secure/me")
    String me(Principal user) {
        return user.getName() + " " + RequestContext.current().tenant();
    }

    @GetMapping("/reactor")
    @Loadline(priority = Priority.LOW, timeout = "20s")
    Mono<String> reactor() {
        return Mono.delay(Duration.ofMillis(1))
                .publishOn(Schedulers.boundedElastic())
                .map(tick -> report());
    }

    @GetMapping("/forgotten")
    @Loadline(priority = Priority.LOW, timeout = "20s")
    CompletableFuture<String> forgotten() {
        return Mono.fromCallable(TestShop::report)
                .subscribeOn(Schedulers.boundedElastic())
                .toFuture();
    }

    @GetMapping("/mail")
    @Loadline(priority = Priority.LOW, timeout = "20s")
    CompletableFuture<String> mail() {
        return mailer.send();
    }

    @GetMapping("/events")
    Flux<ServerSentEvent<String>> events() {
        return Mono.fromFuture(
                        app.handle("/events", RequestContext.current(), "").body())
                .map(text -> ServerSentEvent.builder(text).build())
                .flux();
    }

    static class Mailer {
        @Async
        public CompletableFuture<String> send() {
            return CompletableFuture.completedFuture(report());
        }

        /** An application's own, which would carry the deadline along. */
        @Bean
        static TaskDecorator propagating() {
            return new ContextPropagatingTaskDecorator();
        }
    }

    @RestController
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @Loadline(priority = Priority.BACKGROUND, timeout = "30s")
    static class OnServlets {
        @Bean
        @Order(1)
        SecurityFilterChain secure(HttpSecurity http) throws Exception {
            return http.securityMatcher("/secure/**")
                    .authorizeHttpRequests(rules -> rules.anyRequest().authenticated())
                    .cors(cors -> cors.configurationSource(request -> policy()))
                    .oauth2ResourceServer(server -> server.jwt(jwt ->
                            jwt.decoder(NimbusJwtDecoder.withSecretKey(KEY).build())))
                    .build();
        }

        @Bean
        SecurityFilterChain open(HttpSecurity http) throws Exception {
            return http.authorizeHttpRequests(rules -> rules.anyRequest().permitAll())
                    .build();
        }

        @GetMapping("/csrf")
        String csrf(CsrfToken token) {
            return token.getToken();
        }

        @GetMapping("/callable")
        @Loadline(timeout = "20s")
        Callable<String> callable() {
            return TestShop::report;
        }
    }

    @RestController
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    static class OnWebFlux {
        @Bean
        SecurityWebFilterChain open(ServerHttpSecurity http) {
            return http.authorizeExchange(rules -> rules.anyExchange().permitAll())
                    .build();
        }

        @Bean
        @Order(1)
        SecurityWebFilterChain secure(ServerHttpSecurity http) {
            return http.securityMatcher(ServerWebExchangeMatchers.pathMatchers("/secure/**"))
                    .authorizeExchange(rules -> rules.anyExchange().authenticated())
                    .cors(cors -> cors.configurationSource(exchange -> policy()))
                    .oauth2ResourceServer(server -> server.jwt(jwt -> jwt.jwtDecoder(
                            NimbusReactiveJwtDecoder.withSecretKey(KEY).build())))
                    .build();
        }

        @GetMapping("/empty")
        void empty() {}

        @GetMapping("/csrf")
        Mono<String> csrf(ServerWebExchange exchange) {
            Mono<org.springframework.security.web.server.csrf.CsrfToken> token =
                    exchange.getAttribute(org.springframework.security.web.server.csrf.CsrfToken.class.getName());
            return token.map(it -> it.getToken());
        }

        /** With Tomcat on the class path too, Spring 6 would pick its WebSockets. */
        @Bean
        WebFluxConfigurer nettySockets() {
            return new WebFluxConfigurer() {
                @Override
                public WebSocketService getWebSocketService() {
                    return new HandshakeWebSocketService(new ReactorNettyRequestUpgradeStrategy());
                }
            };
        }

        @Bean
        WebFilter statusStamp() {
            return (exchange, chain) -> {
                exchange.getResponse()
                        .beforeCommit(() -> Mono.fromRunnable(() -> exchange.getResponse()
                                .getHeaders()
                                .set(
                                        "Stamp",
                                        ""
                                                + exchange.getResponse()
                                                        .getStatusCode()
                                                        .value())));
                return chain.filter(exchange);
            };
        }

        @Bean
        HandlerMapping sockets() {
            WebSocketHandler echo = session -> session.send(
                    session.receive().map(message -> session.textMessage(message.getPayloadAsText() + " " + report())));
            return new SimpleUrlHandlerMapping(Map.of("/socket", echo), -1);
        }
    }
}
