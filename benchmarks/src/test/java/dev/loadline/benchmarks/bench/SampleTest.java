package dev.loadline.benchmarks.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.benchmarks.sim.Spread;
import dev.loadline.benchmarks.sim.Workload;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A quick sample of the simulated table, on services that the benchmark does not use. */
class SampleTest {
    static Stream<Arguments> cases() {
        return SimulatedBench.rows().stream()
                .flatMap(row -> Stream.of(
                                new Workload(16, 40, Spread.MILD, 1, 500),
                                new Workload(40, 100, Spread.EXPONENTIAL, 4, 501))
                        .map(workload -> Arguments.of(row.name(), workload, row)));
    }

    /** The overload bounds are looser than the benchmark's targets. They catch a broken algorithm, not a lost percent. */
    @ParameterizedTest(name = "{0} on {1}")
    @MethodSource("cases")
    void loadlineCopes(String name, Workload workload, SimulatedBench.Row row) {
        Outcomes outcomes =
                SimulatedBench.play(row, workload, List.of(Contender.LOADLINE)).get(Contender.LOADLINE);
        if (row.isOverload()) {
            assertThat(outcomes.goodput()).isGreaterThan(0.85);
            assertThat(outcomes.settledP99()).isLessThan(2);
            assertThat(outcomes.favoured()).isGreaterThan(0.999);
        } else {
            row.targets()
                    .forEach(target -> assertThat(target.isMet(outcomes))
                            .as("%s: %s", target.title, target.figure(outcomes))
                            .isTrue());
        }
    }
}
