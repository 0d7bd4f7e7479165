package dev.loadline.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** With the in-process coordination. */
class ShardTest {
    private static final List<String> KEYS =
            IntStream.range(0, 500).mapToObj(i -> "key" + i).toList();

    private final Coordination group = Coordination.inProcess();

    /** Keeps the keys that it has been told it has. */
    private static Shard.Listener keeping(Set<String> keys) {
        return (arrived, left) -> {
            keys.removeIf(left::contains);
            KEYS.stream().filter(arrived::contains).forEach(keys::add);
        };
    }

    private static List<String> owned(Shard shard) {
        return KEYS.stream().filter(shard::owns).toList();
    }

    @Test
    void listenersRoutersAndClaimsFollowAJoinAndALeave() {
        Set<String> heard = ConcurrentHashMap.newKeySet();
        try (Shard a = Shard.joinExclusive(group, "a:1", keeping(heard));
                Router router = Router.of(group)) {
            await().until(() -> heard.size() == KEYS.size());
            assertThatNoException().isThrownBy(() -> a.record(null));
            Map<String, Shard.Claim> claims = KEYS.stream()
                    .collect(Collectors.toMap(key -> key, key -> a.claim(key).orElseThrow()));
            List<String> moved;
            long fence;
            try (Shard b = Shard.joinExclusive(group, "b:1", (arrived, left) -> {
                throw new IllegalStateException();
            })) {
                moved = await().until(() -> owned(b), keys -> !keys.isEmpty());
                fence = b.claim(moved.get(0)).orElseThrow().fence();
                assertThat(moved)
                        .hasSizeBetween(200, 300)
                        .doesNotContainAnyElementsOf(heard)
                        .allMatch(key -> router.serverFor(key).equals("b:1"));
                assertThat(owned(a)).containsExactlyInAnyOrderElementsOf(heard).hasSize(KEYS.size() - moved.size());
                assertThat(fence).isGreaterThan(claims.get(moved.get(0)).fence());
            }
            await().until(() -> heard.size() == KEYS.size());
            assertThat(a.claim(moved.get(0)).orElseThrow().fence()).isGreaterThan(fence);
            assertThat(KEYS).allMatch(key -> claims.get(key).isHeld() != moved.contains(key));
        }
        await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().equals("loadline-shard")));
    }

    @Test
    void keysGetNoNewOwnerWhileTheOldOneIsLettingThemGo() throws Exception {
        CompletableFuture<Void> lettingGo = new CompletableFuture<>();
        CompletableFuture<Void> done = new CompletableFuture<>();
        Shard assigner = Shard.joinExclusive(group, "a:1", (arrived, left) -> {});
        await().until(() -> !owned(assigner).isEmpty());
        try (assigner;
                Shard slow = Shard.joinExclusive(group, "b:1", (arrived, left) -> {
                    if (!left.isEmpty() && lettingGo.complete(null)) {
                        done.join();
                    }
                })) {
            await().until(() -> !owned(slow).isEmpty() && !owned(assigner).isEmpty());
            try (Shard newcomer = Shard.joinExclusive(group, "c:1", (arrived, left) -> {})) {
                lettingGo.get();
                await().during(Duration.ofMillis(500))
                        .until(() -> owned(newcomer).isEmpty());
                done.complete(null);
                await().until(() -> !owned(newcomer).isEmpty());
            }
        }
    }

    @Test
    void aCostlyKeyIsReplicatedAndTheImbalanceShows() {
        try (Shard a = Shard.join(group, "a:1", (arrived, left) -> {});
                Shard b = Shard.join(group, "b:1", (arrived, left) -> {})) {
            await().until(() -> !owned(a).isEmpty() && !owned(b).isEmpty() && owned(a).size() < KEYS.size());
            await().pollInterval(Duration.ofMillis(10)).until(() -> {
                KEYS.forEach(a::record);
                a.record("costly", 100_000);
                return a.owns("costly") && b.owns("costly") && b.overview().imbalance() == 2;
            });
            assertThat(b.servers()).extracting(Shard.ServerLoad::address).containsExactly("a:1", "b:1");
            assertThat(a.overview()).returns(true, Shard.Overview::assigner).returns(2, Shard.Overview::servers);
        }
    }
}
