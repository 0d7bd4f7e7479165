package dev.loadline.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.RequestContext;
import dev.loadline.limiter.Fleet;
import dev.loadline.shedding.Gate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Gates that share their quotas, each with a connection of its own. */
final class Instances implements AutoCloseable {
    final List<Gate> gates;

    Instances(int count, String address, String quota) {
        gates = IntStream.range(0, count)
                .mapToObj(i -> Gate.builder()
                        .settings(
                                Map.of("quota.redis", address, "quota.per-key", quota, "quota.key", "header:X-Api-Key"))
                        .build())
                .toList();
    }

    void awaitState(boolean reachable) {
        Optional<Fleet.State> expected = Optional.of(new Fleet.State(reachable, gates.size()));
        await().atMost(Duration.ofSeconds(20))
                .untilAsserted(() -> assertThat(gates)
                        .allMatch(gate -> gate.snapshot().fleet().equals(expected)));
    }

    boolean admits(int instance, String tenant) {
        if (gates.get(instance).admit(RequestContext.NONE.withTenant(tenant)) instanceof Permit permit) {
            permit.release(Outcome.SUCCESS);
            return true;
        }
        return false;
    }

    @Override
    public void close() {
        gates.forEach(Gate::close);
    }
}
