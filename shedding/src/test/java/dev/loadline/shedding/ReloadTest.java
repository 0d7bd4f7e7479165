package dev.loadline.shedding;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.loadline.core.Deadline;
import dev.loadline.core.Decision;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.Reloadable;
import dev.loadline.core.RequestContext;
import dev.loadline.core.SettingsFile;
import dev.loadline.limiter.Limit;
import dev.loadline.shedding.metrics.GateMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReloadTest extends GateFixture {
    @TempDir
    Path folder;

    private long admitted(int tries) {
        return Stream.generate(() -> gate.admit(get("/", "Tenant: acme")))
                .limit(tries)
                .filter(Permit.class::isInstance)
                .count();
    }

    private void change(String key, String value) {
        gate.update(settings -> settings.settings(Map.of(key, value)));
    }

    @Test
    void aSpentBucketGetsNothingFromAReloadAndRefillsAtTheNewRateAtOnce() {
        start("quota.key=header:Tenant", "quota.per-key=10/10s");
        assertThat(admitted(20)).isEqualTo(10);
        change("quota.per-key", "10/10s");
        assertThat(admitted(20)).isZero();

        change("quota.per-key", "5/10s");
        time.advance(ofSeconds(4));
        assertThat(admitted(20)).isEqualTo(2);

        change("quota.per-key", "1000/10s");
        assertThat(admitted(20)).isZero();
        change("quota.per-key", "none");
        assertThat(admitted(20)).isEqualTo(20);
    }

    @Test
    void theTotalQuotaKeepsTheShareThatIsSpent() {
        start("quota.total=100/1h");
        admitted(40);
        change("quota.total", "50/1h");
        assertThat(admitted(100)).isEqualTo(30);
    }

    @ParameterizedTest
    @ValueSource(strings = {"off", "observe"})
    void theKillSwitchLetsWaitersInAndCanBeUndone(String mode) throws InterruptedException {
        start("limit.fixed=1", "deadline.default=1m");
        GatePermit running = hold();
        List<CompletableFuture<Decision>> waiters = List.of(send(Priority.LOW), send(Priority.LOW));

        change("mode", mode);
        assertThat(waiters).allMatch(waiter -> waiter.getNow(null) instanceof Permit);
        assertThat(classify(get("/")).deadline().isFinite())
                .as("a deadline would cut calls short")
                .isFalse();
        Deadline own = Deadline.after(ofSeconds(9), time);
        assertThat(gate.call(
                        RequestContext.NONE.withDeadline(own),
                        () -> RequestContext.current().deadline()))
                .isSameAs(own);

        change("mode", "enforce");
        CompletableFuture<Decision> later = send(Priority.NORMAL);
        running.release(Outcome.SUCCESS);
        assertThat(later).isNotDone();
        waiters.forEach(waiter -> ((Permit) waiter.join()).release(Outcome.SUCCESS));
        time.advance(ofMillis(1));
        assertThat(later.getNow(null)).isInstanceOf(Permit.class);
        assertThat(gate.snapshot().inFlight()).isEqualTo(1);
    }

    @Test
    void aHigherLimitAdmitsWaitersAndAShorterQueueEvictsTheLeastImportant() {
        start("limit.fixed=1");
        hold();
        CompletableFuture<Decision> critical = send(Priority.CRITICAL);
        CompletableFuture<Decision> normal = send(Priority.NORMAL);
        CompletableFuture<Decision> low = send(Priority.LOW);

        gate.update(settings -> settings.fixedLimit(2).queueSize(1));

        assertThat(critical.getNow(null)).isInstanceOf(Permit.class);
        assertThat(normal).isNotDone();
        assertThat(reason(low)).isEqualTo(Reason.EVICTED);
    }

    @Test
    void aBadChangeChangesNothing() {
        start("routes.a.path=/a", "routes.a.priority=low");
        assertThatThrownBy(() -> gate.update(settings -> settings.mode(Mode.OFF)
                        .route("a", route -> route.priority(Priority.CRITICAL))
                        .minLimit(5)
                        .maxLimit(2)))
                .hasMessageContaining("limit.min=5");
        gate.update(settings -> {});
        assertThat(classify(get("/a")).priority()).isEqualTo(Priority.LOW);
    }

    @Test
    void aLimitOfYourOwnAndOpenStreamsOutliveAChange() {
        AtomicInteger made = new AtomicInteger();
        gate = builder("routes.s.path=/s", "routes.s.stream=true")
                .limitAlgorithm(() -> Limit.fixed(made.incrementAndGet()))
                .build();
        gate.admit(get("/s"));
        change("streams.max-open", "1");
        assertThat(gate.admit(get("/s"))).isInstanceOf(Rejection.class);
        gate.prepare(Map.of()).run();
        assertThat(made).hasValue(1);
    }

    @Test
    void noRequestSeesHalfOfAChange() throws Exception {
        start("routes.a.path=/a", "routes.a.priority=low", "deadline.default=1s");
        CompletableFuture<Void> changes = CompletableFuture.runAsync(() -> {
            for (int i = 0; i < 1000; i++) {
                gate.prepare(
                                i % 2 == 0
                                        ? Map.of("routes.a.priority", "critical", "deadline.default", "none")
                                        : Map.of())
                        .run();
            }
        });
        do {
            RequestContext seen = classify(get("/a"));
            assertThat(seen.deadline().isFinite()).isEqualTo(seen.priority() == Priority.LOW);
        } while (!changes.isDone());
        changes.get();
    }

    @Test
    void aWatchedFileIsLaidOverTheSettingsAndABadOneKeepsTheOld() throws IOException {
        start("limit.fixed=5");
        Path file = Files.writeString(folder.resolve("live.properties"), "limit.fixed=7");
        try (SettingsFile watched = SettingsFile.watch(file, time, gate)) {
            assertThat(gate.snapshot().limit()).hasValue(7);

            Files.writeString(file, "limit.fixed=9\nmode=obsreve");
            time.advance(ofSeconds(1));
            assertThat(watched.state().problem()).contains("did you mean observe?");
            Files.delete(file);
            time.advance(ofSeconds(1));
            assertThat(watched.state().problem()).contains("there is no such file");
            Files.writeString(file, "mode=off", StandardCharsets.UTF_16);
            time.advance(ofSeconds(1));
            assertThat(watched.state().problem()).contains("save it as UTF-8");
            assertThat(gate.snapshot().limit()).hasValue(7);

            Files.writeString(file, "");
            time.advance(ofMillis(500));
            assertThat(gate.snapshot().limit())
                    .as("the file may be half-written")
                    .hasValue(7);
            Files.writeString(file, "\uFEFFmode = Observe\r\n");
            time.advance(ofSeconds(1));
            assertThat(watched.state().problem()).isNull();
            assertThat(gate.mode()).isEqualTo(Mode.OBSERVE);
            assertThat(gate.snapshot().limit()).hasValue(5);
        }
        assertThat(time.pendingTasks()).isZero();
    }

    @Test
    void aFileThatOnePartRefusesReachesNone() throws IOException {
        start();
        Path file = Files.writeString(folder.resolve("live.properties"), "mode=off");
        Reloadable refusing = settings -> {
            throw new IllegalArgumentException("not this");
        };
        assertThatThrownBy(() -> SettingsFile.watch(file, time, gate, refusing))
                .hasMessageContainingAll("live.properties", "not this");
        assertThat(gate.mode()).isEqualTo(Mode.ENFORCE);
    }

    @Test
    void metersFollowTheMode() {
        start("mode=observe");
        MeterRegistry registry = new SimpleMeterRegistry();
        new GateMetrics(gate).bindTo(registry);
        classify(get("/"));
        change("mode", "enforce");
        classify(get("/"));
        assertThat(registry.get("loadline.mode").tag("mode", "enforce").gauge().value())
                .isEqualTo(1);
        assertThat(registry.get("loadline.requests.completed").counters())
                .map(counter -> counter.getId().getTag("mode"))
                .containsExactlyInAnyOrder("observe", "enforce");
    }
}
