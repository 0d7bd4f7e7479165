package dev.loadline.retry;

import dev.loadline.core.Deadline;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.core.RetryMark;
import dev.loadline.testkit.VirtualTime;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A caller on virtual time, and a backend whose attempts the test ends. */
abstract class CallerFixture {
    final VirtualTime time = new VirtualTime();
    final List<CompletableFuture<String>> attempts = new ArrayList<>();
    final CallerBuilder builder = Caller.builder().time(time, new Random(3));

    Destination destination(Consumer<DestinationBuilder> settings) {
        return builder.destination("to", settings).build().to("to").repeatable();
    }

    CompletableFuture<String> pending() {
        attempts.add(new CompletableFuture<>());
        return attempts.get(attempts.size() - 1);
    }

    CompletableFuture<String> failing() {
        pending().completeExceptionally(new IOException("down"));
        return attempts.get(attempts.size() - 1);
    }

    static CompletableFuture<String> fine() {
        return CompletableFuture.completedFuture("ok");
    }

    RequestContext within(long millis) {
        return RequestContext.of(Priority.NORMAL)
                .withDeadline(Deadline.after(Duration.ofMillis(millis), time))
                .withRetryMark(new RetryMark());
    }

    void pass(long millis) {
        time.advance(Duration.ofMillis(millis));
    }

    static Throwable failureOf(CompletableFuture<?> call) {
        return call.handle((value, failure) -> failure).getNow(null);
    }
}
