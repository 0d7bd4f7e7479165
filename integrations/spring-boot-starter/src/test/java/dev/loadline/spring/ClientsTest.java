package dev.loadline.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.retry.Caller;
import dev.loadline.testkit.ClientContract;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpMethod;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.ReactorClientHttpRequestFactory;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.util.context.Context;

@SuppressWarnings({"deprecation", "removal"})
class ClientsTest {
    abstract static class Contract extends ClientContract {
        @Override
        protected boolean seesRedirects() {
            return false;
        }

        abstract Response send(Caller caller, Request request) throws Exception;

        @Override
        protected Client open(Map<String, String> settings) {
            Caller caller = Caller.builder().settings(settings).build();
            return new Client() {
                @Override
                public Response send(Request request) throws Exception {
                    return Contract.this.send(caller, request);
                }

                @Override
                public int held() {
                    return caller.to("server").snapshot().inFlight();
                }

                @Override
                public void close() {}
            };
        }
    }

    abstract static class Blocking extends Contract {
        private final ClientHttpRequestFactory factory;

        Blocking(ClientHttpRequestFactory factory) {
            this.factory = factory;
        }

        @Override
        Response send(Caller caller, Request request) {
            request.onStart().accept(Thread.currentThread()::interrupt);
            RestClient.RequestBodySpec spec = RestClients.install(
                            RestClient.builder().requestFactory(factory), caller)
                    .build()
                    .method(HttpMethod.valueOf(request.method()))
                    .uri(request.uri())
                    .headers(headers -> request.headers().forEach(headers::set));
            return (request.body().isEmpty() ? spec : spec.body(request.body()))
                    .exchange((sent, response) -> new Response(
                            response.getStatusCode().value(),
                            response.getHeaders().getFirst("Retry-After"),
                            new String(response.getBody().readAllBytes(), UTF_8)));
        }
    }

    @Nested
    class RestClientOnTheJdk extends Blocking {
        RestClientOnTheJdk() {
            super(new JdkClientHttpRequestFactory(HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .followRedirects(HttpClient.Redirect.NORMAL)
                    .build()));
        }
    }

    @Nested
    class RestClientOnApache extends Blocking {
        RestClientOnApache() {
            super(apache());
        }

        private static ClientHttpRequestFactory apache() {
            HttpClientBuilder builder = HttpClients.custom();
            ApacheTransport.install(builder);
            return new HttpComponentsClientHttpRequestFactory(builder.build());
        }

        @Override
        protected boolean canBeCancelled() {
            return false;
        }
    }

    @Nested
    class RestClientOnReactorNetty extends Blocking {
        RestClientOnReactorNetty() {
            super(new ReactorClientHttpRequestFactory(
                    reactor.netty.http.client.HttpClient.create().followRedirect(true)));
        }
    }

    @Nested
    class WebClientOnReactorNetty extends Contract {
        private final ReactorClientHttpConnector connector = new ReactorClientHttpConnector(
                reactor.netty.http.client.HttpClient.create(reactor.netty.resources.ConnectionProvider.create("two", 2))
                        .followRedirect(true));

        @Override
        Response send(Caller caller, Request request) throws Exception {
            WebClient.RequestBodySpec spec = ReactiveCalls.install(
                            WebClient.builder().clientConnector(connector), caller)
                    .build()
                    .method(HttpMethod.valueOf(request.method()))
                    .uri(request.uri())
                    .headers(headers -> request.headers().forEach(headers::set));
            CompletableFuture<Response> result = (request.body().isEmpty() ? spec : spec.bodyValue(request.body()))
                    .exchangeToMono(response -> response.bodyToMono(String.class)
                            .defaultIfEmpty("")
                            .map(body -> new Response(
                                    response.statusCode().value(),
                                    response.headers().asHttpHeaders().getFirst("Retry-After"),
                                    body)))
                    .contextWrite(Context.of(RequestContext.class, RequestContext.current()))
                    .toFuture();
            request.onStart().accept(() -> result.cancel(true));
            return result.get();
        }
    }

    static class OwnClients {
        @Bean
        RestClient restClient() {
            return RestClient.builder()
                    .requestFactory(new JdkClientHttpRequestFactory())
                    .build();
        }

        @Bean
        RestTemplate restTemplate() {
            return new RestTemplate();
        }

        @Bean
        WebClient webClient() {
            return WebClient.create();
        }
    }

    @Test
    void namingAHostGivesEveryKindOfClientTheCallerAndEveryAttemptItsSignature() throws Exception {
        Queue<String> signatures = new ConcurrentLinkedQueue<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            signatures.add(String.valueOf(exchange.getRequestHeaders().getFirst("Signature")));
            exchange.sendResponseHeaders(503, -1);
            exchange.close();
        });
        server.start();
        String url = "http://127.0.0.1:" + server.getAddress().getPort();
        ClientHttpRequestInterceptor signer = (request, body, execution) -> {
            request.getHeaders().set("Signature", "signed");
            return execution.execute(request, body);
        };
        Running running = Running.start(
                "none",
                Map.of("loadline.clients.stock.hosts", "127.0.0.1", "loadline.clients.stock.attempts", "2"),
                beans -> {},
                OwnClients.class);
        Function<Runnable, List<String>> arrivals = call -> {
            signatures.clear();
            assertThatThrownBy(call::run).hasMessageContaining("503");
            return List.copyOf(signatures);
        };
        try (RequestContext.Scope scope = RequestContext.of(Priority.CRITICAL).enter()) {
            for (RestClient.Builder builder : List.of(
                    running.bean(RestClient.Builder.class),
                    running.bean(RestClient.Builder.class).clone(),
                    running.bean(RestClient.class).mutate())) {
                RestClient client = builder.requestInterceptor(signer).build();
                assertThat(arrivals.apply(() -> client.get().uri(url).retrieve().toBodilessEntity()))
                        .containsExactly("signed", "signed");
            }
            assertThat(arrivals.apply(() -> running.bean(RestClient.Builder.class)
                            .build()
                            .post()
                            .uri(url)
                            .body("x")
                            .retrieve()
                            .toBodilessEntity()))
                    .as("Apache, which Boot picks here, would send it again")
                    .hasSize(1);
            for (WebClient client :
                    List.of(running.bean(WebClient.Builder.class).build(), running.bean(WebClient.class))) {
                assertThat(arrivals.apply(() -> client.get()
                                .uri(url)
                                .retrieve()
                                .toBodilessEntity()
                                .block()))
                        .hasSize(2);
            }
            Object templates = running.context().getBean("restTemplateBuilder");
            RestTemplate built =
                    (RestTemplate) templates.getClass().getMethod("build").invoke(templates);
            for (RestTemplate template : List.of(built, running.bean(RestTemplate.class))) {
                assertThat(arrivals.apply(() -> template.getForEntity(url, String.class)))
                        .hasSize(2);
                template.getInterceptors().add(signer);
                assertThat(arrivals.apply(() -> template.getForEntity(url, String.class)))
                        .containsExactly("signed");
            }

            running.bean(Caller.class)
                    .update(settings -> settings.destination("stock", to -> to.hosts("stock.example")));
            assertThat(arrivals.apply(() -> running.bean(RestClient.class)
                            .get()
                            .uri(url)
                            .retrieve()
                            .toBodilessEntity()))
                    .as("no longer named")
                    .hasSize(1);
        } finally {
            running.stop();
            server.stop(0);
        }
    }
}
