package dev.loadline.examples.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.loadline.testkit.Programs;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class CacheTierTest {
    private static void sendMore(Visitors visitors, int requests) {
        int until = visitors.sent.get() + requests;
        await().atMost(Duration.ofMinutes(1)).until(() -> visitors.sent.get() > until);
    }

    @Test
    @Timeout(240)
    void callsSucceedWhileServersAndZooKeeperFreezeAndDie() throws Exception {
        try (Tier tier = new Tier()) {
            Visitors visitors =
                    new Visitors(CacheClient.client(tier.router), CacheClient::request, 150, Duration.ofSeconds(20));
            try (visitors) {
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> Stream.generate(() -> tier.router.serverFor("hot"))
                                        .limit(100)
                                        .distinct()
                                        .count()
                                == 4);
                sendMore(visitors, 600);
                Tier.Node assigner = tier.assigner();
                List<Tier.Node> others = tier.nodes.stream()
                        .filter(node -> !node.equals(assigner))
                        .toList();
                assertThat(assigner.status())
                        .contains(
                                "\"imbalance\":",
                                "\"address\":\"" + others.get(0).address());

                Programs.signal(others.get(0).process(), "STOP");
                Tier.awaitStatus(assigner, "\"servers\":3");
                Programs.signal(others.get(0).process(), "CONT");
                Tier.awaitStatus(assigner, "\"servers\":4");

                others.get(1).kill();
                Tier.awaitStatus(assigner, "\"servers\":3");

                tier.assigner().kill();
                Tier.awaitStatus(tier.assigner(), "\"servers\":2");

                tier.zooKeeper.stop();
                sendMore(visitors, 1200);
            }
            System.out.println(visitors.failed + " of " + visitors.sent + " failed");
            assertThat(visitors.successRate()).isGreaterThanOrEqualTo(0.999);
        }
    }
}
