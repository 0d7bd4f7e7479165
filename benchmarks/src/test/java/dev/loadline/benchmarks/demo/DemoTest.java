package dev.loadline.benchmarks.demo;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.benchmarks.load.Counts;
import dev.loadline.benchmarks.load.Fate;
import dev.loadline.benchmarks.load.Plan;
import dev.loadline.benchmarks.load.Results;
import dev.loadline.benchmarks.server.Transport;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DemoTest {
    @ParameterizedTest
    @EnumSource(Transport.class)
    void everyRequestOfAShortDemoIsAccountedForAndCharted(Transport transport) throws Exception {
        Plan.Phase phase = new Plan.Phase("<calm>", Results.TICK, 40);
        Plan plan = new Plan(Shop.MIX, List.of(phase, phase, phase), ofMinutes(1), 0, 1);
        ShopRun run = ShopRun.of(transport, true, plan, System.out);
        Counts all = run.results()
                .sentIn(0)
                .plus(run.results().sentIn(1))
                .plus(run.results().sentIn(2));
        assertThat(all.total()).isBetween(40L, 80L).isEqualTo(all.count(Fate.SERVED) + all.count(Fate.REFUSED));
        assertThat(new DemoReport(transport, run, run).toHtml())
                .contains("<svg", "&lt;calm&gt;", "checkout (critical) served")
                .doesNotContain("NaN", "<script", "src=", "href=");
    }
}
