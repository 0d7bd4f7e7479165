package dev.loadline.spring;

import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateSnapshot;
import dev.loadline.testkit.ServerFixture;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.util.ClassUtils;

/** A Boot application on the loopback address. */
record Running(ConfigurableApplicationContext context) implements ServerFixture.Server {
    /** Boot 4 moved the server factories, and with several servers present one has to be named. */
    private static final Map<String, List<String>> FACTORIES = Map.of(
            "netty",
                    List.of(
                            "reactor.netty.NettyReactiveWebServerFactory",
                            "web.embedded.netty.NettyReactiveWebServerFactory"),
            "tomcat",
                    List.of(
                            "tomcat.servlet.TomcatServletWebServerFactory",
                            "web.embedded.tomcat.TomcatServletWebServerFactory"),
            "jetty",
                    List.of(
                            "jetty.servlet.JettyServletWebServerFactory",
                            "web.embedded.jetty.JettyServletWebServerFactory"),
            "undertow", List.of("web.embedded.undertow.UndertowServletWebServerFactory"));

    @EnableAutoConfiguration
    static class Bare {}

    static Optional<Class<?>> factory(String server) {
        return FACTORIES.getOrDefault(server, List.of()).stream()
                .map(name -> "org.springframework.boot." + name)
                .filter(name -> ClassUtils.isPresent(name, null))
                .<Class<?>>map(name -> ClassUtils.resolveClassName(name, null))
                .findFirst();
    }

    /** The server may be "none". */
    static Running start(
            String server,
            Map<String, String> properties,
            Consumer<GenericApplicationContext> beans,
            Class<?>... sources) {
        return new Running(new SpringApplicationBuilder(Bare.class)
                .sources(sources)
                .web(
                        server.equals("none")
                                ? WebApplicationType.NONE
                                : server.equals("netty") ? WebApplicationType.REACTIVE : WebApplicationType.SERVLET)
                .properties(
                        "server.port=0",
                        "server.address=127.0.0.1",
                        "server.shutdown=immediate",
                        "spring.main.banner-mode=off",
                        "spring.jmx.enabled=false")
                .properties(new HashMap<String, Object>(properties))
                .registerShutdownHook(false)
                .initializers(context -> {
                    var registry = (GenericApplicationContext) context;
                    factory(server).ifPresent(type -> registry.registerBean("serverFactory", type));
                    beans.accept(registry);
                })
                .run());
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    @Override
    public int port() {
        return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    @Override
    public ServerFixture.Load load() {
        GateSnapshot state = bean(Gate.class).snapshot();
        return new ServerFixture.Load(
                state.inFlight(),
                state.waiting(),
                state.openStreams(),
                state.rejected().total());
    }

    @Override
    public void stop() {
        context.close();
    }
}
