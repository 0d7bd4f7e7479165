package dev.loadline.benchmarks;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.benchmarks.load.Fate;
import dev.loadline.benchmarks.sim.Pool;
import dev.loadline.benchmarks.sim.Service;
import dev.loadline.benchmarks.sim.Shared;
import dev.loadline.benchmarks.sim.Simulation;
import dev.loadline.benchmarks.sim.Spread;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import dev.loadline.core.RequestContext;
import dev.loadline.shedding.Gate;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FairnessTest {
    private static final RequestContext REQUEST = RequestContext.of(Priority.NORMAL);

    private final Simulation simulation = new Simulation(5);
    private final Gate gate = simulation.protect(Gate.builder());
    private final Pool pool = new Pool(20, simulation.time());

    private static Set<Integer> wellServed(List<Simulation.Stream> users) {
        return IntStream.range(0, users.size())
                .filter(user -> users.get(user).counts().share(Fate.SERVED) > 0.95)
                .boxed()
                .collect(Collectors.toSet());
    }

    @Test
    void aStableCohortKeepsItsJourneysAndRotates() {
        List<Simulation.Stream> users = IntStream.range(0, 300)
                .mapToObj(user -> simulation.stream(REQUEST.withTenant("user" + user), pool, 100, Spread.MILD)
                        .rate(2))
                .toList();
        simulation.run(20);
        simulation.run(20);
        Set<Integer> early = wellServed(users);
        simulation.run(600);
        simulation.run(20);
        assertThat(early)
                .as("a third of the requests fit")
                .hasSizeGreaterThan(50)
                .doesNotContainAnyElementsOf(wellServed(users));
    }

    @Test
    void aFloodOnOneRouteLeavesTheOthersWhole() {
        Simulation.Stream quiet = simulation.stream(REQUEST.withRoute("quiet"), pool, 20, Spread.MILD)
                .rate(200);
        Simulation.Stream busy = simulation.stream(REQUEST.withRoute("busy"), pool, 20, Spread.MILD)
                .rate(300);
        simulation.run(10);
        busy.rate(3000);
        simulation.run(15);
        assertThat(quiet.counts().share(Fate.SERVED)).isGreaterThan(0.99);
        assertThat(busy.counts().count(Fate.SERVED) / 15.0).isGreaterThan(750);
    }

    @Test
    void aHungRouteIsRefusedAndComesBackThoughItsCallsNeverDo() {
        simulation.stream(REQUEST, pool, 20, Spread.MILD).rate(300);
        Simulation.Stream sick = simulation.stream(
                        REQUEST.withRoute("sick"), Service.unlimited(simulation.time()), 20, Spread.MILD)
                .rate(100);
        simulation.run(10);
        sick.millis(1e9);
        simulation.run(20);
        assertThat(gate.snapshot().inFlight()).isLessThan(60);
        assertThat(gate.snapshot().rejected().totalOf(Reason.ROUTE_STALLED))
                .isEqualTo(gate.snapshot().rejected().total())
                .isPositive();
        sick.millis(20);
        simulation.run(8);
        assertThat(simulation.run(10).refused()).isZero();
    }

    @Test
    void oneRouteThatIsMerelySlowerIsNotRefused() {
        simulation.stream(REQUEST, pool, 20, Spread.MILD).rate(300);
        Simulation.Stream slower = simulation.stream(
                        REQUEST.withRoute("slower"), Service.unlimited(simulation.time()), 100, Spread.MILD)
                .rate(200);
        simulation.run(10);
        slower.millis(500);
        assertThat(simulation.run(60).share(Fate.REFUSED)).isZero();
    }

    /** With as many threads as processors, the number in flight never rises. */
    @Test
    void aQueueInFrontOfTheGateIsDrainedByPriority() {
        simulation.threads(2);
        Service cpu = Shared.cpu(2, simulation.time());
        Simulation.Stream critical = simulation.stream(RequestContext.of(Priority.CRITICAL), cpu, 0.3, Spread.MILD)
                .rate(700);
        Simulation.Stream normal =
                simulation.stream(REQUEST, cpu, 0.3, Spread.MILD).rate(3000);
        simulation.run(3);
        normal.rate(8000);
        simulation.run(10);
        assertThat(critical.counts().share(Fate.SERVED)).isGreaterThan(0.999);
        assertThat(normal.counts().millis(Fate.SERVED, 50)).isLessThan(25);
        assertThat(gate.snapshot().rejected().totalOf(Reason.SERVER_BUSY)).isPositive();
        normal.rate(5000);
        simulation.run(2);
        assertThat(simulation.run(10).refused()).isZero();
    }

    @Test
    void theQueueThatOnePauseLeavesInFrontOfTheGateIsServed() {
        simulation.threads(4);
        Pool workers = new Pool(4, simulation.time());
        simulation.stream(REQUEST, workers, 1, Spread.MILD).rate(2800);
        simulation.run(5);
        workers.pause(ofMillis(200));
        assertThat(simulation.run(5).refused()).isZero();
    }

    @Test
    void aFewLongCallsDoNotGetTheirRouteRefused() {
        simulation.stream(REQUEST, pool, 20, Spread.MILD).rate(300);
        Simulation.Stream quiet = simulation.stream(
                        REQUEST.withRoute("quiet"), Service.unlimited(simulation.time()), 5, Spread.MILD)
                .rate(20);
        simulation.run(10);
        quiet.rate(0);
        IntStream.range(0, 5)
                .forEach(i -> assertThat(gate.admit(REQUEST.withRoute("quiet"))).isInstanceOf(Permit.class));
        simulation.run(60);
        quiet.rate(2000);
        assertThat(simulation.run(1).refused()).isZero();
    }

    @Test
    void aPopularRouteDoesNotShieldAGreedyTenant() {
        List<Simulation.Stream> popular = IntStream.range(0, 5)
                .mapToObj(tenant -> {
                    RequestContext request = REQUEST.withTenant("tenant" + tenant);
                    simulation.stream(request.withRoute("rare"), pool, 20, Spread.MILD)
                            .rate(14);
                    return simulation.stream(request, pool, 20, Spread.MILD).rate(126);
                })
                .toList();
        simulation.run(10);
        popular.get(0).rate(1400);
        simulation.run(15);
        assertThat(popular.subList(1, 5))
                .allSatisfy(
                        stream -> assertThat(stream.counts().share(Fate.SERVED)).isGreaterThan(0.99));
    }

    @Test
    void aQueueInFrontOfTheGateIsDrainedOfTheGreedyTenant() {
        simulation.threads(2);
        Service cpu = Shared.cpu(2, simulation.time());
        List<Simulation.Stream> tenants = IntStream.range(0, 5)
                .mapToObj(tenant -> simulation.stream(REQUEST.withTenant("tenant" + tenant), cpu, 0.3, Spread.MILD)
                        .rate(800))
                .toList();
        simulation.run(3);
        tenants.get(0).rate(8000);
        simulation.run(2);
        simulation.run(5);
        assertThat(tenants.subList(1, 5))
                .allSatisfy(
                        stream -> assertThat(stream.counts().share(Fate.SERVED)).isGreaterThan(0.99));
    }

    @Test
    void oneBurstInFrontOfTheGateIsServed() {
        simulation.protect(Gate.builder().fixedLimit(2));
        simulation.threads(2);
        Simulation.Stream stream = simulation.stream(REQUEST, Shared.cpu(2, simulation.time()), 1, Spread.MILD)
                .rate(1_600_000);
        simulation.run(0.001);
        stream.rate(0);
        assertThat(simulation.run(5).refused()).isZero();
        assertThat(simulation.served()).isGreaterThan(1500);
    }
}
