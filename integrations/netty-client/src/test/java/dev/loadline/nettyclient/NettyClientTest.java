package dev.loadline.nettyclient;

import dev.loadline.retry.Caller;
import dev.loadline.testkit.ClientContract;
import java.util.Map;

class NettyClientTest extends ClientContract {
    @Override
    protected Client open(Map<String, String> settings) {
        return new PooledClient(Caller.builder().settings(settings).build());
    }

    @Override
    protected boolean followsRedirects() {
        return false;
    }
}
