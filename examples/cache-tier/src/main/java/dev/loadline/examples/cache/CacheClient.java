package dev.loadline.examples.cache;

import dev.loadline.retry.Caller;
import dev.loadline.retry.LoadlineHttpClient;
import dev.loadline.routing.Coordination;
import dev.loadline.routing.Router;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;

/** Fetches one page. Its arguments are ZooKeeper's address and the key. */
public final class CacheClient {
    private CacheClient() {}

    /** A dead server keeps its keys for as long as its session lasts. */
    static CuratorFramework connect(String zooKeeper) {
        CuratorFramework curator = CuratorFrameworkFactory.newClient(zooKeeper, 4000, 2000, new RetryOneTime(100));
        curator.start();
        return curator;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        try (CuratorFramework curator = connect(args[0]);
                Router router = Router.of(Coordination.zooKeeper(curator, "/cache"))) {
            System.out.print(client(router)
                    .send(request(args[1]), HttpResponse.BodyHandlers.ofString())
                    .body());
        }
    }

    static HttpClient client(Router router) {
        Caller caller = Caller.builder()
                .destination("cache", to -> to.replicas(router).hedge(true))
                .build();
        HttpClient http = LoadlineHttpClient.wrap(
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build(), caller);
        return http;
    }

    static HttpRequest request(String key) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://cache/page"))
                .header("Loadline-Key", key)
                .build();
        return request;
    }
}
