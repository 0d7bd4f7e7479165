package dev.loadline.benchmarks;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.loadline.benchmarks.load.Counts;
import dev.loadline.benchmarks.load.Fate;
import dev.loadline.benchmarks.sim.Pool;
import dev.loadline.benchmarks.sim.Service;
import dev.loadline.benchmarks.sim.Shared;
import dev.loadline.benchmarks.sim.Simulation;
import dev.loadline.benchmarks.sim.Spread;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.Mode;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The production gate, with no settings, against modelled services on virtual time. */
class LimitControlTest {
    private static final RequestContext REQUEST = RequestContext.of(Priority.NORMAL);

    private final Simulation simulation = new Simulation(11);
    private final Time time = simulation.time();
    private Gate gate = simulation.protect(Gate.builder());

    private Simulation.Stream stream(Service service, double millis) {
        return simulation.stream(REQUEST, service, millis, Spread.MILD);
    }

    private double meanLimit(int seconds) {
        return IntStream.range(0, seconds)
                .peek(second -> simulation.run(1))
                .map(second -> gate.snapshot().limit().orElseThrow())
                .average()
                .orElseThrow();
    }

    @Test
    void lastingOverloadDoesNotDrift() {
        stream(new Pool(20, time), 100).rate(600);
        simulation.run(300);
        Counts early = simulation.run(240);
        double earlyLimit = meanLimit(60);
        simulation.run(900);
        Counts late = simulation.run(240);
        assertThat(meanLimit(60)).isCloseTo(earlyLimit, withinPercentage(25)).isBetween(19.0, 25.0);
        assertThat(late.millis(Fate.SERVED, 50)).isCloseTo(early.millis(Fate.SERVED, 50), withinPercentage(25));
        assertThat(late.count(Fate.SERVED) / 240.0).isGreaterThan(0.97 * 200);
        assertThat(late.millis(Fate.REFUSED, 50)).isLessThan(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fast", "slow"})
    void aChangeOfMixIsNotOverload(String fastRoute) {
        simulation.clientTimeout(ofSeconds(5));
        Pool pool = new Pool(50, time);
        Simulation.Stream fast = simulation.stream(REQUEST.withRoute(fastRoute), pool, 2, Spread.MILD);
        Simulation.Stream slow = simulation.stream(REQUEST.withRoute("slow"), pool, 400, Spread.MILD);
        for (double fastShare : new double[] {0.8, 0.2}) {
            double rate = 25_000 / (2 * fastShare + 400 * (1 - fastShare));
            fast.rate(rate * fastShare);
            slow.rate(rate * (1 - fastShare));
            assertThat(simulation.run(120).refused()).isZero();
        }
    }

    @Test
    void throughputReturnsAfterAnOutageAndALimitAtItsCeilingStays() {
        gate = simulation.protect(Gate.builder().minLimit(2).maxLimit(200).defaultDeadline(ofMillis(500)));
        Simulation.Stream stream = stream(Service.unlimited(time), 100).rate(1800);
        simulation.run(20);
        assertThat(gate.snapshot().limit()).hasValue(200);
        stream.millis(900);
        simulation.run(30);
        assertThat(gate.snapshot().limit()).hasValue(2);
        stream.millis(100);
        simulation.run(20);
        assertThat(simulation.run(10).count(Fate.SERVED)).isGreaterThan((long) (0.9 * 18_000));
        stream.rate(4000);
        simulation.run(5);
        assertThat(meanLimit(30)).isEqualTo(200);
    }

    @Test
    void whatWasLearnedOutlivesNewSettings() {
        gate = simulation.protect(Gate.builder().mode(Mode.OBSERVE));
        Simulation.Stream stream = stream(new Pool(20, time), 100).rate(100);
        simulation.run(60);
        gate.update(settings -> settings.mode(Mode.ENFORCE));
        stream.rate(600);
        simulation.run(5);
        assertThat(meanLimit(30))
                .as("what is usual was learned while observing")
                .isBetween(17.0, 28.0);

        int learned = gate.snapshot().limit().orElseThrow();
        gate.update(settings -> settings.maxLimit(500).defaultDeadline(ofSeconds(1)));
        assertThat(gate.snapshot().limit()).hasValue(learned);
        gate.update(settings -> settings.mode(Mode.OFF));
        assertThat(gate.snapshot().limit()).isEmpty();
        stream.rate(100);
        simulation.run(30);
        stream.rate(600);
        gate.update(settings -> settings.mode(Mode.ENFORCE));
        assertThat(gate.snapshot().limit()).hasValue(learned);

        assertThat(meanLimit(2)).isCloseTo(learned, withinPercentage(25));
        gate.update(settings -> settings.maxLimit(10));
        assertThat(meanLimit(10)).isLessThanOrEqualTo(10);
    }

    @Test
    void anHourOfSteadyTrafficLosesNothing() {
        stream(new Pool(100, time), 200).rate(200);
        assertThat(simulation.run(3600).refused()).isZero();
    }

    @Test
    void whenEveryCallTimesOutTheLimitFallsButSomeStillPass() {
        gate = simulation.protect(Gate.builder().minLimit(3).defaultDeadline(ofMillis(200)));
        stream(Service.unlimited(time), 400).rate(200);
        simulation.run(20);
        assertThat(meanLimit(10)).isEqualTo(3);
        assertThat(simulation.run(10).count(Fate.FAILED)).isGreaterThan(50);
    }

    @Test
    void aSlowStartIsNotRefusedAndDoesNotBecomeTheBaseline() {
        Simulation.Stream stream = stream(new Pool(200, time), 500);
        stream.closedLoop(80);
        Counts cold = simulation.run(5);
        stream.millis(50);
        assertThat(cold.plus(simulation.run(20)).refused()).isZero();
        stream.rate(12_000);
        simulation.run(2);
        assertThat(simulation.run(2).millis(Fate.SERVED, 50)).isLessThan(1.25 * 50);
    }

    @Test
    void theBacklogOfOnePauseIsServedAndTheLimitLifted() {
        Pool pool = new Pool(10, time);
        stream(pool, 3).rate(1000);
        simulation.run(10);
        pool.pause(ofMillis(200));
        assertThat(simulation.run(2).share(Fate.SERVED)).isEqualTo(1);
        assertThat(gate.snapshot().limit()).isEmpty();
    }

    @Test
    void criticalWorkIsServedThoughWaitersHoldTheContainersThreads() {
        simulation.threads(200);
        Pool pool = new Pool(8, time);
        Simulation.Stream critical = simulation.stream(RequestContext.of(Priority.CRITICAL), pool, 20, Spread.MILD)
                .rate(120);
        stream(pool, 20).rate(1080);
        simulation.run(15);
        assertThat(critical.counts().share(Fate.SERVED)).isEqualTo(1);
        assertThat(simulation.served() / 15.0).isGreaterThan(0.95 * 400);
    }

    @Test
    void aBurstGetsTheFullDepthOfTheQueue() {
        gate = simulation.protect(Gate.builder().fixedLimit(10));
        simulation.clientTimeout(ofSeconds(10));
        Simulation.Stream stream = stream(Service.unlimited(time), 20).rate(40_000);
        Counts burst = simulation.run(0.025);
        stream.rate(100);
        assertThat(simulation.run(10).refused() + burst.refused()).isZero();
    }

    @Test
    void observeModeEstimatesTheKneeWithoutTouchingTheTraffic() {
        gate = simulation.protect(Gate.builder().mode(Mode.OBSERVE));
        Simulation.Stream stream = stream(new Pool(40, time), 50).rate(400);
        simulation.run(10);
        stream.rate(1200);
        assertThat(simulation.run(3).refused()).isZero();
        assertThat(gate.snapshot().estimatedLimit().orElseThrow()).isCloseTo(40, withinPercentage(50));
    }

    @Test
    void callersShortDeadlinesAreNoEvidenceAgainstTheService() {
        stream(Service.unlimited(time), 50).deadline(ofMillis(30)).rate(200);
        Simulation.Stream patient = stream(Service.unlimited(time), 50).rate(100);
        simulation.run(60);
        assertThat(patient.counts().millis(Fate.SERVED, 100)).isLessThan(66);
    }

    @ParameterizedTest
    @CsvSource({
        "default, 2, 30",
        "default, 50, 30",
        "default, 2000, 0.02",
        "upload, 2, 30",
        "upload, 50, 30",
        "upload, 2000, 0.02"
    })
    void longCallsThatUseNothingDoNotHoldUpQuickOnes(String route, double perSecond, double seconds) {
        Simulation.Stream quick = stream(Service.unlimited(time), 10).rate(200);
        Simulation.Stream slow =
                simulation.stream(REQUEST.withRoute(route), Service.unlimited(time), 10_000, Spread.MILD);
        simulation.run(20);
        slow.rate(perSecond);
        simulation.run(seconds);
        Counts during = quick.counts();
        slow.rate(0);
        simulation.run(30);
        assertThat(during.plus(quick.counts()).share(Fate.SERVED)).isEqualTo(1);
        assertThat(during.plus(quick.counts()).millis(Fate.SERVED, 99)).isLessThan(50);
    }

    @ParameterizedTest
    @CsvSource({"5, 4.5, 8", "100, 2, 3.9"})
    void onlyShortWorkOnBusyProcessorsGetsAMargin(double millis, double least, double most) {
        simulation.clientTimeout(ofSeconds(10));
        Simulation.Stream stream =
                stream(Shared.cpu(2, simulation.time()), millis).rate(800 / millis);
        simulation.run(20);
        stream.rate(6000 / millis);
        simulation.run(300);
        assertThat(meanLimit(60)).isBetween(least, most);
    }
}
