package dev.loadline.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.RequestContext;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateListener;
import dev.loadline.testkit.Wire;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

class MvcTest extends StarterCases {
    MvcTest() {
        super("tomcat");
    }

    static Stream<String> containers() {
        return Stream.of("tomcat", "jetty", "undertow")
                .filter(name -> Running.factory(name).isPresent());
    }

    /** Only through a hook does the gate learn of the wait for a thread, and on virtual time nothing else shortens a deadline. */
    @ParameterizedTest
    @MethodSource("containers")
    void theContainerGetsItsHookAndACallableItsContext(String container) throws Exception {
        server = container;
        start("server.servlet.context-path=/shop", "spring.mvc.servlet.path=/api");
        Queue<Duration> timeLeft = new ConcurrentLinkedQueue<>();
        running.bean(Gate.class).addListener(new GateListener() {
            @Override
            public void onAdmitted(RequestContext request, long waitedNanos) {
                timeLeft.add(request.deadline().remaining());
            }
        });
        assertSees("GET /shop/api/callable", "/api/callable background 20s");
        assertThat(timeLeft.element()).isLessThan(Duration.ofSeconds(20));
    }

    @RestControllerAdvice
    static class CatchAll {
        final Queue<Exception> seen = new ConcurrentLinkedQueue<>();

        @ExceptionHandler(Exception.class)
        String handle(Exception failure) {
            seen.add(failure);
            return "sorry";
        }
    }

    @Test
    void aHandlerForAllExceptionsHearsNothingOfA504() throws Exception {
        sources.add(CatchAll.class);
        start("loadline.deadline.default=1m");
        Wire slow = run("/hold");
        time.advance(Duration.ofMinutes(1));
        assertThat(slow.read().status()).isEqualTo(504);
        app.finish("/hold");
        await(() -> load().inFlight() == 0);
        assertThat(running.bean(CatchAll.class).seen).isEmpty();
    }
}
