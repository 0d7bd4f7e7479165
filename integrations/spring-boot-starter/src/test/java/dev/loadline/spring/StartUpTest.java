package dev.loadline.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.zaxxer.hikari.HikariDataSource;
import dev.loadline.core.Deadline;
import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.core.internal.Causes;
import dev.loadline.retry.CallerBuilder;
import dev.loadline.shedding.GateBuilder;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

class StartUpTest {
    private static Map<String, String> settings(String yaml, Map<String, Object> variables) throws IOException {
        StandardEnvironment environment = new StandardEnvironment();
        String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
        environment.getPropertySources().replace(name, new SystemEnvironmentPropertySource(name, variables));
        new YamlPropertySourceLoader()
                .load("yaml", new ByteArrayResource(yaml.getBytes(UTF_8)))
                .forEach(environment.getPropertySources()::addLast);
        ConfigurationPropertySources.attach(environment);
        return LoadlineProperties.of(environment).settings();
    }

    private static String logOf(Runnable work) {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream standard = System.out;
        System.setOut(new PrintStream(log, true, UTF_8));
        try {
            work.run();
        } finally {
            System.setOut(standard);
        }
        return log.toString(UTF_8);
    }

    @Test
    void runsOnTheBootThatTheBuildMeant() {
        assertThat(SpringBootVersion.getVersion()).startsWith(System.getProperty("boot.expected", "4."));
    }

    @Test
    void everyWayThatSpringSpellsAPropertyReachesTheParser() throws IOException {
        String yaml = """
                loadline:
                  mode: off
                  queue.maxWait: ${wait:250ms}
                  trust:
                    proxies: [10.0.0.0/8, "fd00::/8"]
                    callers: [10.1.0.0/16, 10.2.0.0/16]
                  routes:
                    my-Cart:
                      path:
                        - /cart
                        - /basket/**
                      priority: low
                  clients.stock.internal.timeout: 2s
                """;
        Map<String, Object> variables = Map.of(
                "LOADLINE_ROUTES_MYCART_PRIORITY", "critical",
                "LOADLINE_QUOTA_PER_KEY", "5/s",
                "LOADLINE_TRUST_CALLERS", "none",
                "LOADLINE_SERVICE_HOST", "10.0.0.7");
        assertThat(settings(yaml, variables))
                .isEqualTo(Map.of(
                        "mode", "off",
                        "queue.max-wait", "250ms",
                        "trust.proxies", "10.0.0.0/8,fd00::/8",
                        "trust.callers", "none",
                        "routes.my-Cart.path", "/cart,/basket/**",
                        "routes.my-Cart.priority", "critical",
                        "quota.per-key", "5/s",
                        "clients.stock.internal.timeout", "2s"));
    }

    @ParameterizedTest
    @CsvSource({
        "limit.fixd, did you mean limit.fixed?",
        "clients.a.atempts, did you mean clients.a.attempts?",
        "reload.file, there is no such file"
    })
    void aBadKeyStopsStartUpEvenALazyOne(String key, String message) {
        Map<String, String> properties = Map.of("loadline." + key, "3", "spring.main.lazy-initialization", "true");
        String log = logOf(() -> assertThatThrownBy(() -> Running.start("none", properties, beans -> {}))
                .hasStackTraceContaining(message));
        assertThat(log).containsSubsequence("APPLICATION FAILED TO START", message);
    }

    @Test
    void theIdeKnowsExactlyTheKeysThatTheParserDoes() throws Exception {
        Set<String> described = new HashSet<>();
        Path file = Path.of("target/classes/META-INF/spring-configuration-metadata.json");
        for (Object each : JsonParser.object().from(Files.readString(file)).getArray("properties")) {
            String key = ((JsonObject) each).getString("name").substring("loadline.".length());
            Matcher named = Pattern.compile("java.util.Map<.*,(.*)>").matcher(((JsonObject) each).getString("type"));
            if (named.matches()) {
                Stream.of(Class.forName(named.group(1)).getRecordComponents())
                        .forEach(part -> described.add(key + ".NAME." + part.getName()));
            } else {
                described.add(key);
            }
        }
        assertThat(described)
                .isEqualTo(Stream.concat(GateBuilder.keys().stream(), CallerBuilder.keys().stream())
                        .collect(Collectors.toSet()));
    }

    @RestController
    static class Orders {
        @GetMapping({"/orders/{id}/lines", "/files/**"})
        String lines() {
            return "";
        }
    }

    @RestController
    static class Ambiguous {
        @PostMapping(path = "/pay", consumes = "application/json")
        @Loadline(priority = Priority.CRITICAL)
        void json() {}

        @PostMapping(path = "/pay", consumes = "text/plain")
        void text() {}
    }

    @RestController
    static class Vague {
        @GetMapping("/a")
        @Loadline(timeout = "soon")
        void vague() {}
    }

    @ParameterizedTest
    @ValueSource(strings = {"tomcat", "netty"})
    void aRouteThatMatchesNoHandlerIsReported(String server) {
        Map<String, String> routes = new HashMap<>();
        Map.of(
                        "a",
                        "/orders/**",
                        "b",
                        "/orders/7/lines",
                        "c",
                        "/files/x/*",
                        "typo",
                        "/order/**",
                        "short",
                        "/orders/*",
                        "post",
                        "/**/lines")
                .forEach((name, path) -> routes.put("loadline.routes." + name + ".path", path));
        routes.put("loadline.routes.post.methods", "POST");
        String log = logOf(
                () -> Running.start(server, routes, beans -> {}, Orders.class).stop());
        assertThat(Pattern.compile("routes\\.(\\w+)\\.path: .* matches no")
                        .matcher(log)
                        .results()
                        .map(found -> found.group(1)))
                .containsExactlyInAnyOrder("typo", "short", "post");
    }

    @Test
    void anAnnotationThatCannotHoldStopsStartUp() {
        assertThatThrownBy(() -> Running.start("tomcat", Map.of(), beans -> {}, Ambiguous.class))
                .hasMessageContaining("POST /pay");
        assertThatThrownBy(() -> Running.start("tomcat", Map.of(), beans -> {}, Vague.class))
                .hasMessageContainingAll("vague()", "expected a duration");
    }

    /** Boot has meters only for a pool that has started. */
    static class Migration {
        Migration(JdbcTemplate database) {
            database.execute("select 1");
        }
    }

    static class OddSources {
        @Bean
        JdbcDataSource ofAFinalClass() {
            return new JdbcDataSource();
        }

        @Bean
        @Primary
        DataSource lazy() {
            return new LazyConnectionDataSourceProxy(new DriverManagerDataSource("jdbc:h2:mem:"));
        }
    }

    @Test
    void aDelegatingDataSourceKeepsTheDeadlineAndAFinalOneItsClass() {
        Running running = Running.start("none", Map.of(), beans -> {}, OddSources.class);
        try (RequestContext.Scope scope =
                RequestContext.NONE.withDeadline(Deadline.after(Duration.ZERO)).enter()) {
            assertThat(running.context().getBean("ofAFinalClass")).isInstanceOf(JdbcDataSource.class);
            assertThatThrownBy(() -> running.bean(JdbcTemplate.class).execute("select 1"))
                    .hasRootCauseInstanceOf(DeadlineExceededException.class);
        } finally {
            running.stop();
        }
    }

    @Test
    void theDataSourceKeepsTheDeadlineItsClassAndItsMeters() throws Exception {
        Running running = Running.start(
                "none", Map.of("spring.datasource.hikari.maximum-pool-size", "1"), beans -> {}, Migration.class);
        try (java.sql.Connection only = running.bean(HikariDataSource.class).getConnection();
                RequestContext.Scope scope = RequestContext.NONE
                        .withDeadline(Deadline.after(Duration.ofMillis(100)))
                        .enter()) {
            Throwable failure =
                    catchThrowable(() -> running.bean(JdbcTemplate.class).execute("select 1"));
            assertThat(Causes.find(failure, DeadlineExceededException.class)).isNotNull();
            assertThat(running.bean(MeterRegistry.class)
                            .get("jdbc.connections.active")
                            .gauge()
                            .value())
                    .isEqualTo(1);
        } finally {
            running.stop();
        }
    }
}
