package dev.loadline.shedding;

import dev.loadline.core.Decision;
import dev.loadline.core.Outcome;
import dev.loadline.core.Priority;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.testkit.VirtualTime;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A gate on virtual time, and requests to send it. */
abstract class GateFixture {
    final VirtualTime time = new VirtualTime();
    Gate gate;

    /** Each header is {@code Name: value}. */
    record Request(String method, String path, String peerAddress, List<String> headers) implements InboundRequest {
        @Override
        public String header(String name) {
            return headers.stream()
                    .filter(line -> line.regionMatches(true, 0, name + ":", 0, name.length() + 1))
                    .map(line -> line.substring(name.length() + 1).strip())
                    .reduce((a, b) -> a + "," + b)
                    .orElse(null);
        }
    }

    static Request get(String path, String... headers) {
        return new Request("GET", path, "192.0.2.1", List.of(headers));
    }

    /** Each setting is {@code key=value}. */
    GateBuilder builder(String... settings) {
        return Gate.builder()
                .time(time, new Random(1))
                .settings(Stream.of(settings)
                        .map(setting -> setting.split("=", 2))
                        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
    }

    void start(String... settings) {
        gate = builder(settings).build();
    }

    GatePermit hold() {
        return (GatePermit) gate.admit(RequestContext.of(Priority.NORMAL));
    }

    CompletableFuture<Decision> send(RequestContext request) {
        CompletableFuture<Decision> decision = new CompletableFuture<>();
        gate.admit(request).onDecision(decision::complete);
        return decision;
    }

    CompletableFuture<Decision> send(Priority priority) {
        return send(RequestContext.of(priority));
    }

    RequestContext classify(InboundRequest request) {
        GatePermit permit = (GatePermit) gate.admit(request);
        permit.release(Outcome.SUCCESS);
        return permit.context();
    }

    static Reason reason(CompletableFuture<Decision> decision) {
        return decision.getNow(null) instanceof Rejection rejection ? rejection.reason() : null;
    }
}
