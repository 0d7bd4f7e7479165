package dev.loadline.servlet;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loadline.core.Outcome;
import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.shedding.Gate;
import dev.loadline.testkit.ServerFixture;
import dev.loadline.testkit.Wire;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.nio.file.Path;
import java.security.Principal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only servlets have: dispatches, async cycles, other filters and init-params. */
abstract class ServletCases extends ServerFixture {
    @TempDir
    Path scratch;

    private Gate gate;
    private Deployment.Handler handler = (request, response) -> {
        String body = ContainerSuite.ask(app, request).body().join();
        response.getWriter().print(body);
    };
    private Function<Filter, List<Filter>> chain = List::of;

    abstract Container container();

    @Override
    protected Server startServer(Map<String, String> settings) throws Exception {
        gate = Gate.builder().settings(settings).time(time, new Random(1)).build();
        return Deployment.start(
                container(),
                scratch,
                gate,
                handler,
                chain.apply(new LoadlineFilter(gate)).toArray(Filter[]::new));
    }

    @Test
    void aRequestThatWaitedStillMeetsTheSecurityFilter() throws Exception {
        chain = loadline -> List.of(loadline, (request, response, next) -> {
            if (((HttpServletRequest) request).getRequestURI().equals("/admin")) {
                ((HttpServletResponse) response).setStatus(403);
            } else {
                next.doFilter(request, response);
            }
        });
        start("limit.fixed=1");
        run("/hold");
        Wire waiter = enqueue("GET /admin");
        app.finish("/hold");
        assertThat(waiter.read().status()).isEqualTo(403);
    }

    @Test
    void onePermitSpansForwardsAndSeveralAsyncCycles() throws Exception {
        BlockingQueue<AsyncContext> cycles = new LinkedBlockingQueue<>();
        handler = (request, response) -> {
            switch (request.getPathInfo()) {
                case "/first" -> request.getRequestDispatcher("/second").forward(request, response);
                case "/second" -> request.startAsync().dispatch("/third");
                case "/third" -> cycles.add(request.startAsync());
                default ->
                    response.getWriter()
                            .print(RequestContext.current().priority() + " "
                                    + LoadlineFilter.context(request).priority());
            }
        };
        start("limit.fixed=1", "queue.size=0");
        Wire wire = send("GET /first", "Loadline-Priority: low");
        AsyncContext last = cycles.take();
        assertThat(call("GET /other").status()).isEqualTo(503);
        last.dispatch("/fourth");
        assertThat(wire.read().body()).isEqualTo("LOW LOW");
        await(() -> load().inFlight() == 0);
        assertThat(gate.snapshot().completed().total()).isEqualTo(1);
    }

    @Test
    void aRefusalInALaterDispatchIsA503() throws Exception {
        handler = (request, response) -> {
            if (request.getPathInfo().equals("/first")) {
                request.startAsync().dispatch("/refused");
            } else {
                ContainerSuite.ask(app, request);
            }
        };
        start();
        assertThat(call("GET /first").status()).isEqualTo(503);
        assertThat(gate.snapshot().completed().totalOf(Outcome.IGNORED)).isEqualTo(1);
    }

    @Test
    void anotherServicesRefusalIsNotRelayed() throws Exception {
        handler = (request, response) -> {
            response.setStatus(503);
            response.addHeader("loadline-rejected", "QUEUE_FULL");
        };
        start();
        assertThat(call("GET /a").header("Loadline-Rejected")).isNull();
    }

    @Test
    void theContainersAsyncTimeoutReturnsThePermit() throws Exception {
        // Jetty loses a timeout that comes before it has stored the timer.
        handler = (request, response) -> request.startAsync().setTimeout(900);
        start();
        assertThat(call("GET /a").status()).isEqualTo(500);
        assertThat(gate.snapshot().completed().totalOf(Outcome.TIMED_OUT)).isEqualTo(1);
    }

    @Test
    void completingBeforeTheChainReturnsReleasesOnce() throws Exception {
        handler = (request, response) ->
                CompletableFuture.runAsync(request.startAsync()::complete).join();
        start("limit.fixed=1");
        for (int i = 0; i < 20; i++) {
            assertThat(call("GET /a").status()).isEqualTo(200);
        }
        assertThat(gate.snapshot().completed().total()).isEqualTo(20);
    }

    @Test
    void a504KeepsEarlierFiltersHeadersAndDropsTheHandlersOutput() throws Exception {
        chain = loadline -> List.of(
                (request, response, next) -> {
                    ((HttpServletResponse) response).setHeader("Access-Control-Allow-Origin", "*");
                    next.doFilter(request, response);
                },
                loadline);
        handler = (request, response) -> {
            response.setHeader("Half-Done", "yes");
            response.getWriter().print("half a page");
            ContainerSuite.ask(app, request).body().join();
        };
        start("deadline.default=1s");
        Wire wire = run("/hold");
        time.advance(ofSeconds(1));
        app.finish("/hold");
        Wire.Response response = wire.read();
        assertThat(response.status()).isEqualTo(504);
        assertThat(response.headers())
                .containsEntry("Access-Control-Allow-Origin", "*")
                .doesNotContainKey("Half-Done");
        assertThat(response.body()).startsWith("{");
    }

    @Test
    void aResponseThatHasBegunIsLeftAlone() throws Exception {
        handler = (request, response) -> {
            response.getWriter().print("begun, ");
            response.flushBuffer();
            ContainerSuite.ask(app, request).body().join();
            response.getWriter().print(Thread.currentThread().isInterrupted() ? "interrupted" : "ended");
        };
        start("deadline.default=1s");
        Wire wire = run("/hold");
        time.advance(ofSeconds(2));
        app.finish("/hold");
        assertThat(wire.read().body()).isEqualTo("begun, ended");
    }

    @Test
    void quotasByPrincipalAreChargedAfterAuthentication() throws Exception {
        Filter login = (request, response, next) -> next.doFilter(
                new HttpServletRequestWrapper((HttpServletRequest) request) {
                    @Override
                    public Principal getUserPrincipal() {
                        return () -> getHeader("User");
                    }
                },
                response);
        chain = loadline -> List.of(loadline, login, new PrincipalQuotaFilter());
        start("quota.key=principal", "quota.per-key=1/1m");
        assertThat(call("GET /a", "User: ann").body()).isEqualTo("normal none ann");
        assertThat(call("GET /a", "User: ann").header("Retry-After")).isEqualTo("60");
        assertThat(call("GET /a", "User: bob").status()).isEqualTo(200);
        assertThat(app.started()).hasSize(2);
    }

    @Test
    void initParamsAreTheSettings() throws Exception {
        Container container = container();
        try (Wire wire = new Wire(container.start(
                Deployment.application(handler, Map.of("quota.total", "\n  1/1d\n"), new LoadlineFilter()), scratch))) {
            assertThat(wire.send(Wire.request("GET /a")).read().status()).isEqualTo(200);
            assertThat(wire.send(Wire.request("GET /a")).read().status()).isEqualTo(429);
        } finally {
            container.stop();
        }
    }

    @Test
    void aBadInitParamStopsStartUp() throws Exception {
        Container container = container();
        try {
            assertThatThrownBy(() -> container.start(
                            Deployment.application(handler, Map.of("limit.fixd", "3"), new LoadlineFilter()), scratch))
                    // Tomcat only logs the cause.
                    .satisfiesAnyOf(
                            failure -> assertThat(failure).hasStackTraceContaining("did you mean limit.fixed?"),
                            failure -> assertThat(failure).hasMessage("the application did not start"));
        } finally {
            container.stop();
        }
    }

    @Test
    void aNestedCallSharesThePermitAndARefusalInsideIsA503() throws Exception {
        Gate other = Gate.builder()
                .guard(request -> new Rejection(Reason.GUARD_REFUSED))
                .time(time, new Random(1))
                .build();
        handler = (request, response) -> {
            try {
                Priority inside = (request.getPathInfo().equals("/same") ? gate : other)
                        .call(Priority.LOW, () -> RequestContext.current().priority());
                response.getWriter().print(inside);
            } catch (InterruptedException e) {
                throw new ServletException(e);
            }
        };
        start("limit.fixed=1", "queue.size=0");
        assertThat(call("GET /same").body()).isEqualTo("LOW");
        Wire.Response refused = call("GET /other");
        assertThat(refused.status()).isEqualTo(503);
        assertThat(refused.headers()).containsKey("Retry-After").doesNotContainKey("Loadline-Rejected");
    }

    @Test
    void oneStreamTooManyKeepsEarlierFiltersHeaders() throws Exception {
        chain = loadline -> List.of(
                (request, response, next) -> {
                    ((HttpServletResponse) response).setHeader("Vary", "Origin");
                    next.doFilter(request, response);
                },
                loadline);
        handler = (request, response) -> response.setContentType("text/event-stream");
        start("streams.max-open=0");
        assertThat(call("GET /a").headers()).containsEntry("Vary", "Origin").containsKey("Retry-After");
    }
}
