package dev.loadline.retry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.core.DeadlineExceededException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class CallerReloadTest extends CallerFixture {
    private final Caller caller = builder.build();
    private final Destination held = caller.to("stock").repeatable();

    private void openBreaker() {
        for (int i = 0; i < 20; i++) {
            var unused = held.callAsync(this::failing);
        }
        pass(1000);
    }

    @Test
    void aDestinationThatIsHeldFollowsAChange() {
        caller.update(settings -> settings.destination("stock", to -> to.timeout(Duration.ofMillis(40))));
        CompletableFuture<String> call = held.callAsync(this::pending);
        pass(40);
        assertThat(failureOf(call)).isInstanceOf(DeadlineExceededException.class);
    }

    @Test
    void theBreakerAndTheBudgetKeepTheirStateWhenANameComesAndGoes() {
        openBreaker();
        Destination.Snapshot before = held.snapshot();
        assertThat(before.breaker()).isEqualTo(CircuitBreaker.State.OPEN);
        for (Map<String, String> settings : List.of(Map.of("clients.stock.attempts", "2"), Map.<String, String>of())) {
            caller.prepare(settings).run();
            assertThat(caller.snapshots()).containsExactly(before);
        }
    }

    @Test
    void theKillSwitchSendsEachCallOnceAndRefusesNone() {
        openBreaker();
        caller.prepare(Map.of("mode", "off")).run();
        attempts.clear();
        openBreaker();
        assertThat(attempts).hasSize(20);

        caller.prepare(Map.of()).run();
        assertThat(held.snapshot().breaker()).isEqualTo(CircuitBreaker.State.OPEN);
    }
}
