package dev.loadline.benchmarks.sim;

import dev.loadline.backpressure.ThreadUse;
import dev.loadline.core.RequestContext;
import dev.loadline.shedding.InboundRequest;
import org.jspecify.annotations.Nullable;

/** A simulated request, as a container with a hook would show it to the gate. */
record ThreadedRequest(RequestContext context, long queuedNanos, ThreadUse threads) implements InboundRequest {
    @Override
    public String method() {
        return "GET";
    }

    @Override
    public String path() {
        return "/";
    }

    @Override
    public @Nullable String header(String name) {
        return null;
    }

    @Override
    public @Nullable String peerAddress() {
        return null;
    }
}
