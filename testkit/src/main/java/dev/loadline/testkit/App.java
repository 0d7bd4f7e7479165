package dev.loadline.testkit;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Deadline;
import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.Reason;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The application behind a server under test. What it does depends on the path: under {@code /hold} it answers only
 * when told to, under {@code /events} it streams until told to stop, and at {@code /throw} it throws an error. Under
 * {@code /refused}, {@code /late} and {@code /broken} it throws what an outbound call might.
 * Otherwise it answers at once with the request's priority, time left, tenant and body.
 */
public final class App {
    private final Queue<String> started = new ConcurrentLinkedQueue<>();
    private final Map<String, CompletableFuture<Boolean>> holds = new ConcurrentHashMap<>();
    private final Map<String, RequestContext> contexts = new ConcurrentHashMap<>();
    private volatile boolean allFinished;

    /**
     * A server that gets {@code events} sends the head of an event stream at once. Either way it sends the body, and ends
     * the response, when the body is ready.
     */
    public record Answer(boolean events, CompletableFuture<String> body) {}

    public Answer handle(String path, RequestContext context, String requestBody) {
        Deadline deadline = context.deadline();
        String report = String.join(
                        " ",
                        context.priority().label(),
                        deadline.isFinite() ? deadline.remaining().toMillis() + "ms" : "none",
                        String.valueOf(context.tenant()),
                        requestBody)
                .strip();
        contexts.put(path, context);
        started.add(path);
        if (path.equals("/throw")) {
            throw new AssertionError("thrown on purpose");
        }
        if (path.contains("/retried")) {
            context.retryMark().set();
        }
        if (path.startsWith("/refused")) {
            throw new CompletionException(
                    new RejectedException(new Rejection(Reason.CIRCUIT_OPEN, Duration.ofSeconds(40))));
        }
        if (path.startsWith("/late")) {
            throw new UncheckedIOException(new IOException(new DeadlineExceededException("on purpose")));
        }
        if (path.startsWith("/broken")) {
            throw new IllegalStateException("thrown on purpose");
        }
        boolean events = path.startsWith("/events");
        CompletableFuture<Boolean> ready = events || path.startsWith("/hold") ? hold(path) : new CompletableFuture<>();
        if (allFinished || !holds.containsKey(path)) {
            ready.complete(true);
        }
        return new Answer(events, ready.thenApply(unused -> report));
    }

    /** The paths that have reached the application, in order. */
    public List<String> started() {
        return List.copyOf(started);
    }

    public RequestContext contextOf(String path) {
        return requireNonNull(contexts.get(path));
    }

    public void finish(String path) {
        hold(path).complete(true);
    }

    public void finishAll() {
        allFinished = true;
        holds.keySet().forEach(this::finish);
    }

    private CompletableFuture<Boolean> hold(String path) {
        return holds.computeIfAbsent(path, unused -> new CompletableFuture<>());
    }
}
