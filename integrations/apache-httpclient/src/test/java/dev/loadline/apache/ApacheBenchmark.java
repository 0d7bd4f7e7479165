package dev.loadline.apache;

import dev.loadline.retry.Caller;
import dev.loadline.testkit.WrapperCost;

/** {@code ./loadline bench apache-httpclient} */
public final class ApacheBenchmark {
    private ApacheBenchmark() {}

    public static void main(String[] args) throws Exception {
        Caller caller = Caller.builder().propagateTo("127.0.0.1").build();
        WrapperCost.print("Apache", ApacheTest.classic(caller, false), ApacheTest.classic(caller, true));
        WrapperCost.print("Apache, async", ApacheTest.async(caller, false), ApacheTest.async(caller, true));
    }
}
