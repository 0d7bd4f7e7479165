package dev.loadline.routing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BalancerTest {
    private static Table next(Table table, double[] loads, List<Server> servers) {
        return Balancer.next(
                table,
                loads,
                Arrays.stream(loads).sum() > 0 ? 1_000_000 : 0,
                new Balancer.Goal(table.version + 1, table.exclusive, servers));
    }

    private static double[] evenLoad(Table table) {
        return IntStream.range(0, table.size()).mapToDouble(table::width).toArray();
    }

    @ParameterizedTest
    @CsvSource({"10, 0.8, 3", "10, 1.2, 3", "100, 1.0, 2", "1000, 1.2, 1"})
    void followsAHotSpotWithinItsBudget(int servers, double exponent, int places) {
        Traffic.Result result = new Traffic(exponent).run(servers, places, 2);
        assertThat(result.imbalance()).isLessThanOrEqualTo(1.2);
        assertThat(result.churn()).isBetween(0.001, 0.1);
        assertThat(result.steadyChurn()).isLessThan(0.01);
        assertThat(Format.write(result.table())).hasSizeLessThan(500_000);
    }

    @Test
    void theTableStaysBoundedAndAsGoodWhileTheHotSpotKeepsMoving() {
        Traffic traffic = new Traffic(1.2);
        Table table = Table.even(1, false, Traffic.servers(10));
        for (int round = 1; round <= 600; round++) {
            table = traffic.balance(table);
            if (round % 10 == 0) {
                assertThat(traffic.imbalance(table)).isLessThan(1.2);
                traffic.moveHotSpot();
            }
        }
        assertThat(table.size()).isLessThan(10 * 200);
    }

    @Test
    void anExclusiveKeyIsNeverReplicatedAndItsServerIsLeftToIt() {
        Traffic traffic = new Traffic(1.2);
        Table table = Table.even(1, true, Traffic.servers(10));
        for (int round = 0; round < 15; round++) {
            table = traffic.balance(table);
        }
        assertThat(IntStream.range(0, table.size()).mapToObj(table::owners)).allMatch(owners -> owners.length == 1);
        // The hottest key alone is 1.9 times a server's mean load.
        assertThat(traffic.imbalance(table)).isLessThan(2);
    }

    @Test
    void anEvenLoadOrTooFewRequestsChangeNothing() {
        Table table = Table.even(1, false, Traffic.servers(7));
        assertThat(next(table, evenLoad(table), table.servers)).isSameAs(table);
        double[] skewed = new double[table.size()];
        skewed[0] = 50;
        assertThat(Balancer.next(table, skewed, 50, new Balancer.Goal(2, false, table.servers)))
                .isSameAs(table);
    }

    @Test
    void onlyADepartedServersKeysMove() {
        Table table = Table.even(1, true, Traffic.servers(10));
        Table next = next(table, new double[table.size()], table.servers.subList(1, 10));
        assertThat(Traffic.churn(table, next)).isBetween(0.099, 0.101);
        assertThat(Arrays.stream(next.byServer(next::width)).max().orElseThrow())
                .isLessThan(1.05 / 9);
    }

    @Test
    void newcomersFillAtOnceWhenIdleAndWithinTheBudgetUnderLoad() {
        Table one = Table.even(1, false, Traffic.servers(1));
        Table idle = next(one, new double[one.size()], Traffic.servers(20));
        assertThat(Arrays.stream(idle.byServer(idle::width))).allMatch(share -> share > 0.04 && share < 0.06);

        Table table = Table.even(1, false, Traffic.servers(30));
        for (int round = 0; round < 3; round++) {
            Table next = next(table, evenLoad(table), Traffic.servers(31));
            assertThat(Traffic.churn(table, next)).isLessThan(0.04);
            table = next;
        }
        assertThat(table.byServer(table::width)[30]).isGreaterThan(0.75 / 31);
    }

    @Test
    void aServerThatRejoinsKeepsItsKeysUnderANewFence() {
        Table table = Table.even(1, true, Traffic.servers(2));
        Table next = next(
                table,
                evenLoad(table),
                List.of(table.servers.get(0), new Server(table.servers.get(1).address(), 99)));
        for (int slice = 0; slice < table.size(); slice++) {
            assertThat(next.owners(slice)).isEqualTo(table.owners(slice));
            assertThat(next.since(slice)).isEqualTo(1 + table.owners(slice)[0]);
        }
    }

    @Test
    void aNewcomerGetsNothingUntilTheLoadIsKnown() {
        Table table = Table.even(1, false, Traffic.servers(4));
        assertThat(Traffic.churn(
                        table,
                        Balancer.next(
                                table,
                                new double[table.size()],
                                Balancer.UNMEASURED,
                                new Balancer.Goal(2, false, Traffic.servers(8)))))
                .isZero();
    }
}
