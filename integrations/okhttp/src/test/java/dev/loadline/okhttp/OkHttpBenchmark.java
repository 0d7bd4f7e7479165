package dev.loadline.okhttp;

import dev.loadline.retry.Caller;
import dev.loadline.testkit.WrapperCost;
import java.util.List;
import okhttp3.OkHttpClient;

/** {@code ./loadline bench okhttp} */
public final class OkHttpBenchmark {
    private OkHttpBenchmark() {}

    public static void main(String[] args) throws Exception {
        Caller caller = Caller.builder().propagateTo("127.0.0.1").build();
        for (boolean blocking : List.of(true, false)) {
            WrapperCost.print(
                    blocking ? "OkHttp" : "OkHttp, async",
                    OkHttpTest.client(new OkHttpClient(), caller, blocking),
                    OkHttpTest.client(LoadlineOkHttp.wrap(new OkHttpClient(), caller), caller, blocking));
        }
    }
}
