package dev.loadline.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.loadline.shedding.Gate;
import dev.loadline.shedding.metrics.GateMetrics;
import dev.loadline.shedding.status.StatusView;
import io.lettuce.core.RedisURI;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With a real server. The quotas hardly refill, so that no count depends on timing. */
class RedisQuotaTest {
    private static final String PASSWORD = "s3cr@t/pw";
    private static final String ESCAPED = "s3cr%40t%2Fpw";

    private final PrintStream standardError = System.err;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();

    @BeforeEach
    void captureLog() {
        System.setErr(new PrintStream(log, true, UTF_8));
    }

    @AfterEach
    void thePasswordWasNotLogged() {
        System.setErr(standardError);
        assertThat(log.toString(UTF_8)).doesNotContain("s3cr");
    }

    private static long spend(Instances fleet, int instance, String tenant, int requests) {
        return IntStream.range(0, requests)
                .filter(i -> fleet.admits(instance, tenant))
                .count();
    }

    /** What one instance spent, another must come to know. Each look may cost a token. */
    private static void assertShared(Instances fleet, String tenant) {
        assertThat(spend(fleet, 0, tenant, 1000)).isEqualTo(900);
        await().atMost(Duration.ofSeconds(20)).until(() -> !fleet.admits(1, tenant));
    }

    @Test
    void instancesShareAQuotaUnderKeysThatExpireAndHideTheTenant() throws Exception {
        try (RedisServer redis = new RedisServer();
                Instances fleet = new Instances(3, redis.address(), "900/1000d")) {
            fleet.awaitState(true);
            assertShared(fleet, "api-key-1");
            assertThat(fleet.admits(1, "api-key-2")).isTrue();

            Map<String, Long> lives =
                    redis.ask(it -> it.keys("*").stream().collect(Collectors.toMap(key -> key, it::pttl)));
            assertThat(lives).hasSizeGreaterThan(1).allSatisfy((key, life) -> {
                assertThat(key).startsWith("loadline:v1:default:").doesNotContain("api-key");
                assertThat(life).isPositive();
            });
        }
    }

    @Test
    void fleetsWithDifferentNamesShareNothing() throws Exception {
        try (RedisServer redis = new RedisServer();
                Instances shop = new Instances(2, redis.address() + "?fleet=shop", "900/1000d");
                Instances bank = new Instances(3, redis.address() + "?fleet=bank", "900/1000d")) {
            shop.awaitState(true);
            bank.awaitState(true);
            assertShared(shop, "a");
            assertShared(bank, "a");
        }
    }

    @Test
    void killedOrFrozenEachKeepsToItsShareVisiblyAndRejoins() throws Exception {
        MeterRegistry meters = new SimpleMeterRegistry();
        try (RedisServer redis = new RedisServer();
                Instances fleet = new Instances(3, redis.address(), "900/1000d");
                GateMetrics metrics = new GateMetrics(fleet.gates.get(0));
                StatusView view = new StatusView(fleet.gates.get(0))) {
            metrics.bindTo(meters);
            fleet.awaitState(true);

            redis.kill();
            fleet.awaitState(false);
            assertThat(spend(fleet, 0, "a", 1000)).isEqualTo(300);
            assertThat(meters.get("loadline.quota.shared").gauge().value()).isZero();
            assertThat(view.json()).contains("\"fleet\":{\"reachable\":false,\"instances\":3}");
            redis.start();
            fleet.awaitState(true);
            assertShared(fleet, "b");

            redis.signal("STOP");
            fleet.awaitState(false);
            assertThat(spend(fleet, 2, "c", 1000)).isEqualTo(300);
            redis.signal("CONT");
            fleet.awaitState(true);
            assertShared(fleet, "d");
            assertThat(meters.get("loadline.quota.shared").gauge().value()).isOne();
        }
        assertThat(log.toString(UTF_8)).contains("keeps to 1/3 of each quota");
    }

    @Test
    void aRunningGateJoinsAndLeavesAndClosingLeavesNoThread() throws Exception {
        try (RedisServer redis = new RedisServer();
                Instances fleet = new Instances(2, "none", "900/1000d")) {
            assertThat(spend(fleet, 0, "a", 10)).isEqualTo(10);
            fleet.gates.forEach(gate -> gate.update(settings -> settings.redis(redis.address())));
            fleet.awaitState(true);
            assertShared(fleet, "a");
            fleet.gates.get(1).prepare(Map.of()).run();
            assertThat(fleet.gates.get(1).snapshot().fleet()).isEmpty();
            assertThat(fleet.admits(1, "a")).isTrue();
        }
        await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().matches("lettuce.*|loadline-redis")));
    }

    @Test
    void tlsChecksTheCertificateAndThePasswordIsSent(@TempDir Path folder) throws Exception {
        Path store = folder.resolve("store.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-alias",
                        "redis",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=redis",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        "changeit",
                        "-keystore",
                        store.toString())
                .start();
        assertThat(keytool.waitFor()).isZero();
        java.security.KeyStore keys = java.security.KeyStore.getInstance(store.toFile(), "changeit".toCharArray());
        String pem = Files.writeString(
                        folder.resolve("redis.pem"),
                        pem("CERTIFICATE", keys.getCertificate("redis").getEncoded())
                                + pem(
                                        "PRIVATE KEY",
                                        keys.getKey("redis", "changeit".toCharArray())
                                                .getEncoded()))
                .toString();

        try (RedisServer redis = new RedisServer(port -> List.of(
                "--port",
                "0",
                "--tls-port",
                "" + port,
                "--tls-auth-clients",
                "no",
                "--tls-cert-file",
                pem,
                "--tls-key-file",
                pem,
                "--requirepass",
                PASSWORD))) {
            String address = "rediss://:" + ESCAPED + "@127.0.0.1:" + redis.port + "/2";
            assertRefused(address, "certification path");
            System.setProperty("javax.net.ssl.trustStore", store.toString());
            System.setProperty("javax.net.ssl.trustStorePassword", "changeit");
            assertRefused(address.replace("pw", "wrong"), "WRONGPASS");
            assertRefused(address.replace("127.0.0.1", "localhost"), "localhost found");
            try (Instances fleet = new Instances(2, address, "900/1000d")) {
                fleet.awaitState(true);
                assertShared(fleet, "a");
            }
        } finally {
            System.clearProperty("javax.net.ssl.trustStore");
            System.clearProperty("javax.net.ssl.trustStorePassword");
        }
    }

    private static String pem(String label, byte[] bytes) {
        return "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
                .formatted(label, Base64.getMimeEncoder().encodeToString(bytes));
    }

    private void assertRefused(String address, String why) {
        try (Instances one = new Instances(1, address, "900/1000d")) {
            await().atMost(Duration.ofSeconds(20))
                    .untilAsserted(() -> assertThat(log.toString(UTF_8)).contains(why));
            assertThat(one.admits(0, "a")).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "quota.redis=redis://:s3cr/et@127.0.0.1", "quota.redis=s3cret@127.0.0.1",
                        "quota.redis=redis://:s3cr%zz@127.0.0.1",
                "quota.redis=redis://:s3cret@127.0.0.1:99999", "quota.reddis=redis://:s3cret@127.0.0.1",
                        "quota.redis.password=s3cret",
                "quota.total=redis://:s3cret@127.0.0.1"
            })
    void aBadAddressIsRefusedWithoutBeingRepeated(String line) {
        String[] setting = line.split("=", 2);
        Throwable error = catchThrowable(() -> Gate.builder().settings(Map.of(setting[0], setting[1])));
        StringWriter trace = new StringWriter();
        error.printStackTrace(new PrintWriter(trace));
        assertThat(trace.toString()).contains(setting[0] + "=(hidden)").doesNotContain("s3cr");
    }

    @Test
    void aHostMayHaveAnUnderscore() {
        RedisURI uri = RedisProvider.parse("rediss://me:" + ESCAPED + "@my_redis:7000/3")
                .uri();
        assertThat(uri)
                .returns("my_redis", RedisURI::getHost)
                .returns(7000, RedisURI::getPort)
                .returns(3, RedisURI::getDatabase)
                .returns(true, RedisURI::isSsl);
    }
}
