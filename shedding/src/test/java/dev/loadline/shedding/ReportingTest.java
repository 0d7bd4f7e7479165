package dev.loadline.shedding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.Time;
import dev.loadline.shedding.metrics.GateMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReportingTest extends GateFixture {
    @Test
    void fiftyThousandRefusalsAreCountedAndBarelyLogged() {
        start("limit.fixed=1", "queue.size=0", "quota.key=header:Tenant", "quota.per-key=1/1h");
        gate.admit(get("/", "Tenant: spent"));
        Map<Integer, Integer> statuses = new HashMap<>();
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream standard = System.err;
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            for (int i = 0; i < 50_000; i++) {
                Reply reply = gate.replies().to((Rejection)
                        gate.admit(get("/", i % 5 == 0 ? "Tenant: spent" : "Tenant: other")));
                statuses.merge(reply.status(), 1, Integer::sum);
                time.advance(Duration.ofNanos(200_000));
            }
            time.advance(ofMinutes(1));
        } finally {
            System.setErr(standard);
        }
        assertThat(statuses).isEqualTo(Map.of(429, 10_000, 503, 40_000));
        assertThat(gate.snapshot().rejected().byPriority())
                .isEqualTo(Map.of(Priority.NORMAL, Map.of(Reason.QUOTA_EXCEEDED, 10_000L, Reason.QUEUE_FULL, 40_000L)));
        assertThat(log.toString(UTF_8).lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("WARN", "Refusing requests for QUOTA_EXCEEDED"),
                        line -> assertThat(line).contains("WARN", "Refusing requests for QUEUE_FULL"),
                        line -> assertThat(line).contains("in the last 10 s"),
                        line -> assertThat(line).contains("No longer refusing"));
    }

    @Test
    void retryAfterIsJitteredAndLongerForLowerPriorityAndDeeperOverload() {
        start("limit.fixed=1", "queue.size=0");
        hold();
        LongSummaryStatistics critical = retryAfter(Priority.CRITICAL);
        LongSummaryStatistics low = retryAfter(Priority.LOW);
        time.advance(ofSeconds(1));
        assertThat(critical.getMin()).isEqualTo(1);
        assertThat(low.getMax()).isGreaterThan(low.getMin());
        assertThat(low.getAverage())
                .isGreaterThan(critical.getAverage())
                .isLessThan(retryAfter(Priority.LOW).getAverage());
    }

    private LongSummaryStatistics retryAfter(Priority priority) {
        return LongStream.generate(
                        () -> ((Rejection) send(priority).join()).retryAfter().toSeconds())
                .limit(200)
                .summaryStatistics();
    }

    @Test
    void aMillionPathsAndTenantsLeaveTablesAndMetersBounded() {
        gate = builder(
                        "quota.key=header:Tenant",
                        "quota.max-keys=1000",
                        "routes.orders.path=/orders/*",
                        "routes.orders.quota=2/1h")
                .classifier((request, proposed) ->
                        request.header("Name") == null ? proposed : proposed.withRoute(request.path()))
                .build();
        MeterRegistry registry = new SimpleMeterRegistry();
        try (GateMetrics metrics = new GateMetrics(gate)) {
            metrics.bindTo(registry);
            for (int i = 0; i < 1_000_000; i++) {
                classify(get("/orders/" + i, "Tenant: " + i, i % 2 == 0 ? "Accept: x" : "Name: own"));
            }
            assertThat(registry.getMeters()).hasSizeLessThan(120);
            assertThat(registry.get("loadline.quota.keys").gauge().value()).isLessThanOrEqualTo(1000);
            assertThat(registry.get("loadline.requests.completed")
                            .tag("route", "orders")
                            .counter()
                            .count())
                    .isEqualTo(500_000);
        }
        assertThat(registry.getMeters()).isEmpty();
        assertThat(Stream.generate(() -> gate.admit(get("/orders/1", "Tenant: late")))
                        .limit(50)
                        .filter(Permit.class::isInstance))
                .hasSize(2);
    }

    /** The timer's thread can run the first line, and schedule the summary, before the refusing thread goes on. */
    @Test
    void closingCancelsASummaryThatWasScheduledInARace() throws Exception {
        Thread timerThread = new Thread(() -> time.advance(Duration.ZERO));
        Time racing = new Time() {
            @Override
            public long nanos() {
                return time.nanos();
            }

            @Override
            public long processorNanos() {
                return 0;
            }

            @Override
            public Timer schedule(long delayNanos, Runnable task) {
                Timer timer = time.schedule(delayNanos, task);
                if (timerThread.getState() == Thread.State.NEW) {
                    timerThread.start();
                    await().until(() -> timerThread.getState() != Thread.State.RUNNABLE);
                }
                return timer;
            }
        };
        gate = builder("limit.fixed=1", "queue.size=0")
                .time(racing, new Random(1))
                .build();
        hold();
        assertThat(reason(send(Priority.NORMAL))).isEqualTo(Reason.QUEUE_FULL);
        timerThread.join();
        assertThat(time.pendingTasks()).isOne();
        gate.close();
        assertThat(time.pendingTasks()).isZero();
    }
}
