package dev.loadline.routing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.testkit.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperTest {
    private final TestingServer zooKeeper = new TestingServer(
            new InstanceSpec(
                    null, -1, -1, -1, true, -1, 500, -1, Map.of("clientPortAddress", "127.0.0.1"), "127.0.0.1"),
            true);
    private final List<Process> owners = new ArrayList<>();

    @TempDir
    private Path folder;

    ZooKeeperTest() throws Exception {}

    private record Tenure(int owner, int key, long fence, long from, long to) {}

    @AfterEach
    void stop() throws IOException {
        owners.forEach(owner -> owner.destroyForcibly().onExit().join());
        zooKeeper.close();
    }

    private static ConditionFactory await() {
        return Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(500))
                .atMost(Duration.ofMinutes(1));
    }

    /** Whole lines only, since the last may be half written. */
    private Stream<String[]> lines(int owner) {
        try {
            String text = Files.readString(folder.resolve("" + owner));
            return text.substring(0, text.lastIndexOf('\n') + 1).lines().map(line -> line.split(" ", -1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<Tenure> history() {
        return IntStream.range(0, owners.size())
                .boxed()
                .flatMap(owner -> lines(owner)
                        .filter(line -> line.length == 4)
                        .map(line -> new Tenure(
                                owner,
                                Integer.parseInt(line[0]),
                                Long.parseLong(line[1]),
                                Long.parseLong(line[2]),
                                Long.parseLong(line[3]))))
                .toList();
    }

    /** Until, from now on, every key has had an owner, and each of these has owned something. */
    private void awaitOwned(Integer... by) {
        long since = System.nanoTime();
        await().untilAsserted(() -> {
            List<Tenure> recent =
                    history().stream().filter(tenure -> tenure.from() > since).toList();
            assertThat(recent.stream().map(Tenure::key).distinct()).hasSize(Owner.KEYS);
            assertThat(recent.stream().map(Tenure::owner).distinct().toList().containsAll(List.of(by)))
                    .isTrue();
        });
    }

    private int assigner() {
        long since = System.nanoTime();
        return await().until(
                        () -> IntStream.range(0, owners.size())
                                .filter(owner -> lines(owner)
                                        .anyMatch(line -> line.length == 2 && Long.parseLong(line[1]) > since))
                                .findFirst(),
                        OptionalInt::isPresent)
                .getAsInt();
    }

    @Test
    @Timeout(300)
    void noKeyEverHasTwoOwnersThroughFreezesDeathsAndAnOutage() throws Exception {
        for (int i = 0; i < 4; i++) {
            owners.add(Programs.java(Owner.class, zooKeeper.getConnectString(), "server:" + i)
                    .redirectOutput(folder.resolve("" + i).toFile())
                    .redirectError(folder.resolve(i + ".log").toFile())
                    .start());
        }
        awaitOwned(0, 1, 2, 3);

        // It wakes believing that it still leads, and still owns.
        int frozen = assigner();
        Programs.signal(owners.get(frozen), "STOP");
        awaitOwned();
        Programs.signal(owners.get(frozen), "CONT");
        awaitOwned(frozen);

        // This one goes on running, and its lease is all that stops it.
        try (CuratorFramework curator = Owner.connect(zooKeeper.getConnectString())) {
            curator.delete()
                    .forPath("/group/members/"
                            + curator.getChildren().forPath("/group/members").get(0));
        }
        owners.get((assigner() + 1) % 4).destroyForcibly().waitFor();
        awaitOwned();
        owners.get(assigner()).destroyForcibly().waitFor();
        awaitOwned();

        zooKeeper.stop();
        long stopped = System.nanoTime();
        Thread.sleep(6000);
        assertThat(history()).noneMatch(tenure -> tenure.to() - stopped > TimeUnit.SECONDS.toNanos(5));
        zooKeeper.restart();
        awaitOwned();

        List<Tenure> history = history().stream()
                .sorted(Comparator.comparing(Tenure::key).thenComparing(Tenure::from))
                .toList();
        int handovers = 0;
        for (int i = 1; i < history.size(); i++) {
            Tenure before = history.get(i - 1);
            Tenure after = history.get(i);
            if (before.key() == after.key() && before.owner() != after.owner()) {
                assertThat(after.from() > before.to() && after.fence() > before.fence())
                        .as("%s, then %s", before, after)
                        .isTrue();
                handovers++;
            }
        }
        System.out.println(history.size() + " claims, " + handovers + " handovers");
        assertThat(handovers).isGreaterThan(10);
    }

    @Test
    void aStoredTableIsRoutedByAndOneOfALaterFormatIsLeftAlone() throws Exception {
        try (CuratorFramework curator = Owner.connect(zooKeeper.getConnectString())) {
            curator.create().creatingParentsIfNeeded().forPath("/group/table", FormatTest.stored("table.gz"));
            Coordination group = Coordination.zooKeeper(curator, "/group");
            try (Router router = Router.of(group)) {
                String server = router.serverFor("");
                curator.setData().forPath("/group/table", FormatTest.ofALaterFormat());
                try (Shard shard = Shard.join(group, "c:3", (arrived, left) -> {})) {
                    Thread.sleep(1000);
                    assertThat(curator.getData().forPath("/group/table")).isEqualTo(FormatTest.ofALaterFormat());
                    assertThat(router.serverFor("")).isEqualTo(server).isEqualTo("b:2");

                    curator.setData().forPath("/group/table", FormatTest.stored("table.gz"));
                    await().until(() -> shard.owns("") && router.serverFor("").equals("c:3"));
                    assertThat(shard.overview().version()).isGreaterThan(7);
                }
                await().until(() -> curator.checkExists().forPath("/group/members") == null
                        || curator.getChildren().forPath("/group/members").isEmpty());
            }
        }
    }

    @Test
    void fencesGoOnRisingWhenTheTableIsRestoredFromABackup() throws Exception {
        try (CuratorFramework curator = Owner.connect(zooKeeper.getConnectString());
                Shard shard =
                        Shard.joinExclusive(Coordination.zooKeeper(curator, "/group"), "a:1", (arrived, left) -> {})) {
            long fence = await().until(() -> shard.claim("key"), Optional::isPresent)
                    .orElseThrow()
                    .fence();
            curator.setData().forPath("/group/table", FormatTest.stored("table.gz"));
            await().until(() -> shard.claim("key").map(Shard.Claim::fence).orElse(fence), now -> {
                assertThat(now).isGreaterThanOrEqualTo(fence);
                return now > fence;
            });
        }
    }

    @Test
    void anAssignerWhoseListenerHangsIsReplacedAndRejoins() throws Exception {
        CompletableFuture<Void> released = new CompletableFuture<>();
        try (CuratorFramework curator = Owner.connect(zooKeeper.getConnectString())) {
            Coordination group = Coordination.zooKeeper(curator, "/group");
            try (Shard stuck = Shard.join(group, "a:1", (arrived, left) -> released.join())) {
                await().until(() -> stuck.owns("key"));
                try (Shard other = Shard.join(group, "b:1", (arrived, left) -> {})) {
                    await().until(() -> other.owns("key") && other.overview().servers() == 1);
                    released.complete(null);
                    await().until(() -> other.overview().servers() == 2);
                }
            }
        }
    }
}
