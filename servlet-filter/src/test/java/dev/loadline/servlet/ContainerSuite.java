package dev.loadline.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import dev.loadline.shedding.Gate;
import dev.loadline.testkit.App;
import dev.loadline.testkit.ServerContract;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/** Everything that runs on each container: the contract with a blocking and an async servlet, and the servlet cases. */
abstract class ContainerSuite {
    @TempDir
    Path scratch;

    abstract Container newContainer(boolean hooked);

    Deployment deploy(Map<String, String> settings, Time time, Deployment.Handler handler) throws Exception {
        Gate gate = Gate.builder().settings(settings).time(time, new Random(1)).build();
        return Deployment.start(newContainer(false), scratch, gate, handler, new LoadlineFilter(gate));
    }

    static App.Answer ask(App app, HttpServletRequest request) throws IOException {
        return app.handle(
                request.getRequestURI(),
                RequestContext.current(),
                new String(request.getInputStream().readAllBytes(), UTF_8));
    }

    static void begin(App.Answer answer, ServletResponse response) throws IOException {
        if (answer.events()) {
            response.setContentType("text/event-stream");
            response.flushBuffer();
        }
    }

    @Nested
    class Blocking extends ServerContract {
        @Override
        protected boolean keepsHeadersAfterAnException() {
            return !(ContainerSuite.this instanceof UndertowTest);
        }

        @Override
        protected Server startServer(Map<String, String> settings) throws Exception {
            return deploy(settings, time, (request, response) -> {
                App.Answer answer = ask(app, request);
                begin(answer, response);
                byte[] body = answer.body().join().getBytes(UTF_8);
                response.getOutputStream().write(body);
            });
        }
    }

    @Nested
    class Async extends ServerContract {
        @Override
        protected boolean keepsHeadersAfterAnException() {
            return !(ContainerSuite.this instanceof UndertowTest);
        }

        @Override
        protected Server startServer(Map<String, String> settings) throws Exception {
            return deploy(settings, time, (request, response) -> {
                AsyncContext async = request.startAsync();
                async.setTimeout(0);
                App.Answer answer = ask(app, request);
                begin(answer, response);
                var unused = answer.body().thenAcceptAsync(body -> {
                    try {
                        async.getResponse().getOutputStream().write(body.getBytes(UTF_8));
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    } finally {
                        async.complete();
                    }
                });
            });
        }
    }

    @Nested
    class Lifecycle extends ServletCases {
        @Override
        Container container() {
            return newContainer(false);
        }
    }

    @Nested
    class SlowClients extends SlowClientCases {
        @Override
        Container container() {
            return newContainer(false);
        }
    }

    @Nested
    class Hooked extends HookCases {
        @Override
        Container hookedContainer() {
            return newContainer(true);
        }
    }
}
