package dev.loadline.examples.war;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.apache.catalina.util.ServerInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WarTest {
    private final HttpClient client = HttpClient.newHttpClient();
    private final Tomcat tomcat = new Tomcat();

    private HttpResponse<String> get(String path, String... headers) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(
                URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/shop" + path));
        return client.send(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void theFileDeploysAndShedsWithNothingButItsWebXml(@TempDir Path base) throws Exception {
        assertThat(ServerInfo.getServerNumber()).startsWith(System.getProperty("tomcat.expected"));
        Files.createDirectory(base.resolve("webapps"));
        tomcat.setBaseDir(base.toString());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.addUser("ops", "secret");
        tomcat.addRole("ops", "operator");
        // Tomcat's defaults include JSP, which is not here.
        tomcat.setAddDefaultWebXmlToWebapp(false);
        Context shop = tomcat.addWebapp("/shop", System.getProperty("war"));
        Tomcat.addServlet(shop, "default", "org.apache.catalina.servlets.DefaultServlet")
                .addMapping("/");
        tomcat.start();
        try {
            for (int i = 0; i < 5; i++) {
                assertThat(get("/search.html").body()).contains("five times");
            }
            // A token comes back every 12 seconds, so on a slow machine one or two more may pass.
            HttpResponse<String> last = get("/search.html");
            for (int i = 0; i < 5 && last.statusCode() == 200; i++) {
                last = get("/search.html");
            }
            assertThat(last.statusCode()).isEqualTo(429);
            assertThat(last.headers().firstValue("Retry-After")).isPresent();
            assertThat(get("/index.html").statusCode()).isEqualTo(200);

            String operator = "Basic " + Base64.getEncoder().encodeToString("ops:secret".getBytes(UTF_8));
            assertThat(get("/loadline").statusCode()).isEqualTo(401);
            assertThat(get("/loadline", "Authorization", operator).body()).contains("quota_exceeded");
            assertThat(get("/loadline", "Authorization", operator, "Accept", "text/html")
                            .body())
                    .startsWith("<!doctype html>");

            // Refusing has started the log's timer, whose thread would keep the application's classes loaded.
            assertThat(loadlineThreads()).isNotEmpty();
            tomcat.getHost().removeChild(shop);
            assertThat(loadlineThreads()).isEmpty();
        } finally {
            tomcat.stop();
            tomcat.destroy();
        }
    }

    private static List<String> loadlineThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("loadline"))
                .toList();
    }
}
