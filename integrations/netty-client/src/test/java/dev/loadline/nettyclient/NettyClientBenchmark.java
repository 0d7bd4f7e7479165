package dev.loadline.nettyclient;

import dev.loadline.retry.Caller;
import dev.loadline.testkit.WrapperCost;

/** {@code ./loadline bench netty-client} */
public final class NettyClientBenchmark {
    private NettyClientBenchmark() {}

    public static void main(String[] args) throws Exception {
        WrapperCost.print(
                "Netty",
                new PooledClient(null),
                new PooledClient(Caller.builder().propagateTo("127.0.0.1").build()));
    }
}
