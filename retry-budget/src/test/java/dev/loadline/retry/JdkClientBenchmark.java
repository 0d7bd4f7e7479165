package dev.loadline.retry;

import dev.loadline.testkit.WrapperCost;
import java.net.http.HttpClient;
import java.util.List;

/** {@code ./loadline bench retry-budget} */
public final class JdkClientBenchmark {
    private JdkClientBenchmark() {}

    public static void main(String[] args) throws Exception {
        Caller caller = Caller.builder().propagateTo("127.0.0.1").build();
        for (boolean blocking : List.of(true, false)) {
            WrapperCost.print(
                    blocking ? "JDK" : "JDK, async",
                    JdkClientTest.client(JdkClientTest.bare(HttpClient.Redirect.NEVER), caller, blocking),
                    JdkClientTest.client(
                            LoadlineHttpClient.wrap(JdkClientTest.bare(HttpClient.Redirect.NEVER), caller),
                            caller,
                            blocking));
        }
    }
}
