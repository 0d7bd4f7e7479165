package dev.loadline.spring;

import dev.loadline.core.internal.Checks;
import dev.loadline.retry.Caller;
import dev.loadline.testkit.ClientContract;
import dev.loadline.testkit.Wire;
import dev.loadline.testkit.WrapperCost;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.context.ApplicationContext;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Hooks;

/** What the starter adds to a request on the loopback interface, in a small application and a large one, and to a call. */
final class StarterBenchmark {
    private static final String SECURITY = Stream.of(
                    "security.autoconfigure.web.servlet.ServletWebSecurityAutoConfiguration",
                    "security.autoconfigure.web.reactive.ReactiveWebSecurityAutoConfiguration",
                    "security.autoconfigure.actuate.web.servlet.ManagementWebSecurityAutoConfiguration",
                    "security.autoconfigure.actuate.web.reactive.ReactiveManagementWebSecurityAutoConfiguration")
            .map(name -> "org.springframework.boot." + name)
            .collect(Collectors.joining(","));

    private static boolean propagating;

    private StarterBenchmark() {}

    @RestController
    static class Greeter implements InitializingBean {
        private final ApplicationContext context;

        Greeter(ApplicationContext context) {
            this.context = context;
        }

        @GetMapping("/api/things/{id}")
        String greet() {
            return "hello";
        }

        @Override
        public void afterPropertiesSet() throws NoSuchMethodException {
            Method greet = Greeter.class.getDeclaredMethod("greet");
            for (int i = 1; i < context.getEnvironment().getRequiredProperty("handlers", Integer.class); i++) {
                String path = "/api/other" + i + "/{id}";
                Object mapping = context.getBean("requestMappingHandlerMapping");
                if (mapping
                        instanceof org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping mvc) {
                    mvc.registerMapping(
                            org.springframework.web.servlet.mvc.method.RequestMappingInfo.paths(path)
                                    .build(),
                            this,
                            greet);
                } else if (mapping
                        instanceof
                        org.springframework.web.reactive.result.method.RequestMappingInfoHandlerMapping flux) {
                    flux.registerMapping(
                            org.springframework.web.reactive.result.method.RequestMappingInfo.paths(path)
                                    .build(),
                            this,
                            greet);
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        for (String server : List.of("tomcat", "netty")) {
            for (String handlers : List.of("1", "1000")) {
                Running bare = start(server, handlers, "," + LoadlineAutoConfiguration.class.getName());
                Running guarded = start(server, handlers, "");
                propagating = true;
                try (Wire toBare = new Wire(bare.port());
                        Wire toGuarded = new Wire(guarded.port())) {
                    WrapperCost.compare(
                            server.equals("netty") ? "WebFlux" : "MVC",
                            handlers + " handlers",
                            () -> get(toBare, false),
                            () -> get(toGuarded, true));
                }
                bare.stop();
                guarded.stop();
            }
        }
        clients();
    }

    private static Running start(String server, String handlers, String excluded) {
        return Running.start(
                server,
                Map.of(
                        "handlers",
                        handlers,
                        "spring.autoconfigure.exclude",
                        SECURITY + excluded,
                        "logging.level.root",
                        "error",
                        "server.tomcat.max-keep-alive-requests",
                        "-1",
                        "loadline.deadline.default",
                        "30s"),
                beans -> {},
                Greeter.class);
    }

    /** Reactor's context propagation is for the whole process, and its cost is the starter's. */
    private static void propagate(boolean on) {
        if (on && !propagating) {
            Hooks.enableAutomaticContextPropagation();
        } else if (!on && propagating) {
            Hooks.disableAutomaticContextPropagation();
        }
        propagating = on;
    }

    private static Wire.Response get(Wire wire, boolean guarded) throws IOException {
        propagate(guarded);
        Wire.Response response = wire.send(Wire.request("GET /api/things/7")).read();
        Checks.require(response.status() == 200, "the status is not 200");
        return response;
    }

    private static void clients() throws Exception {
        Caller caller = Caller.builder().propagateTo("127.0.0.1").build();
        RestClient.Builder rest = RestClient.builder().requestFactory(new JdkClientHttpRequestFactory());
        WrapperCost.print(
                "RestClient",
                client(rest.build()),
                client(RestClients.watch(rest, caller).build()));
        WebClient.Builder web =
                WebClient.builder().codecs(codecs -> codecs.defaultCodecs().maxInMemorySize(-1));
        WrapperCost.print(
                "WebClient",
                client(web.build(), false),
                client(ReactiveCalls.install(web, caller).build(), true));
    }

    private static ClientContract.Client client(RestClient client) {
        return client(url -> client.get().uri(url).retrieve().body(String.class));
    }

    private static ClientContract.Client client(WebClient client, boolean guarded) {
        return client(url -> {
            propagate(guarded);
            return client.get().uri(url).retrieve().bodyToMono(String.class).block();
        });
    }

    private static ClientContract.Client client(Function<URI, String> get) {
        return new ClientContract.Client() {
            @Override
            public ClientContract.Response send(ClientContract.Request request) {
                return new ClientContract.Response(200, null, get.apply(request.uri()));
            }

            @Override
            public int held() {
                return 0;
            }

            @Override
            public void close() {}
        };
    }
}
