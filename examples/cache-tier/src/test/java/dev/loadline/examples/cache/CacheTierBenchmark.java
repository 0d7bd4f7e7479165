package dev.loadline.examples.cache;

import dev.loadline.retry.Caller;
import dev.loadline.retry.LoadlineHttpClient;
import dev.loadline.routing.Router;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The highest rate at which 99% of requests succeed within a second, when one key takes half of them. */
public final class CacheTierBenchmark {
    private static final int SECONDS = 12;

    private CacheTierBenchmark() {}

    public static void main(String[] arguments) throws Exception {
        try (Tier tier = new Tier()) {
            String[] addresses = tier.nodes.stream().map(Tier.Node::address).toArray(String[]::new);
            Router fixed = Router.ofServers(addresses);
            HttpClient plain = LoadlineHttpClient.wrap(
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build(),
                    Caller.builder().build());
            Function<String, HttpRequest> byHash =
                    key -> HttpRequest.newBuilder(URI.create("http://" + fixed.serverFor(key) + "/page"))
                            .header("Loadline-Key", key)
                            .build();
            HttpClient routed = CacheClient.client(tier.router);
            System.out.println("Warming up");
            succeeds(routed, CacheClient::request, 500);

            int hashing = highest("Static hashing, with retries", plain, byHash, 300, 20);
            int loadline = highest("Loadline", routed, CacheClient::request, 660, 40);
            System.out.printf(
                    "Static hashing %d/s, Loadline %d/s: %.2fx%n", hashing, loadline, (double) loadline / hashing);
        }
    }

    private static int highest(
            String name, HttpClient client, Function<String, HttpRequest> requests, int from, int step)
            throws InterruptedException {
        System.out.println(name);
        int rate = from;
        while (succeeds(client, requests, rate)) {
            rate += step;
        }
        return rate == from ? 0 : rate - step;
    }

    private static boolean succeeds(HttpClient client, Function<String, HttpRequest> requests, int rate)
            throws InterruptedException {
        Visitors visitors = new Visitors(client, requests, rate, Duration.ofSeconds(1));
        try (visitors) {
            TimeUnit.SECONDS.sleep(SECONDS);
        }
        System.out.printf("  %d/s: %.2f%%%n", rate, 100 * visitors.successRate());
        return visitors.successRate() >= 0.99;
    }
}
