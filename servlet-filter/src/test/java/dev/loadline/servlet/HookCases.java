package dev.loadline.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.RequestContext;
import dev.loadline.shedding.Gate;
import dev.loadline.testkit.ServerFixture;
import dev.loadline.testkit.Wire;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a container's hook adds. The pool has {@link Container#HOOKED_THREADS} threads. */
abstract class HookCases extends ServerFixture {
    @TempDir
    Path scratch;

    abstract Container hookedContainer();

    @Override
    protected Server startServer(Map<String, String> settings) throws Exception {
        Gate gate = Gate.builder().settings(settings).time(time, new Random(1)).build();
        Deployment.Handler handler = (request, response) -> {
            long nanosLeft = RequestContext.current().deadline().remainingNanos();
            ContainerSuite.ask(app, request).body().join();
            response.getWriter().print(nanosLeft);
        };
        return Deployment.start(hookedContainer(), scratch, gate, handler, new LoadlineFilter(gate));
    }

    @Test
    void waitersNeverTakeTheLastThreads() throws Exception {
        start("limit.fixed=1", "routes.pay.path=/pay", "routes.pay.priority=critical");
        run("/hold");
        for (int sent = 1; sent <= 2 * Container.HOOKED_THREADS; sent++) {
            send("GET /browse");
            int expected = sent;
            await(() -> load().waiting() + load().rejected() == expected);
        }
        assertThat(load().waiting()).isBetween(1, Container.HOOKED_THREADS - 3);
        assertThat(call("GET /healthz").status()).isEqualTo(200);
        long rejected = load().rejected();
        Wire critical = send("GET /pay");
        await(() -> load().rejected() > rejected);
        app.finish("/hold");
        assertThat(critical.read().status()).isEqualTo(200);
    }

    /** The gate's own clock stands still, so only the wait for a thread can have shortened the deadline. */
    @Test
    void theWaitForAThreadCountsAgainstTheDeadline() throws Exception {
        start("deadline.default=1h");
        assertThat(Long.parseLong(call("GET /a").body())).isBetween(1L, TimeUnit.HOURS.toNanos(1) - 1);
    }
}
