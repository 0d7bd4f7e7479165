package dev.loadline.consumer;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.internal.Causes;
import dev.loadline.core.internal.DaemonThreads;
import dev.loadline.retry.Caller;
import dev.loadline.retry.Destination;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs the handler under its timeout, off the threads that poll and keep time. */
final class WorkerThreads implements Workers {
    private final String threadName;
    private final Caller caller;
    private final Destination destination;
    private final MessageHandler.@Nullable Async async;
    private final @Nullable MessageHandler blocking;
    private final ExecutorService handlers;
    private final ExecutorService publisher;

    @SuppressWarnings("ThreadLocalUsage") // A thread serves one consumer only.
    private final ThreadLocal<@Nullable Queue<Task>> freed = new ThreadLocal<>();

    private record Task(Job job, Consumer<@Nullable Throwable> end) {}

    WorkerThreads(String name, ConsumerBuilder settings) {
        this.async = settings.async;
        this.blocking = settings.blocking;
        // Retries and the breaker are the dispatcher's, since a message must not hold a slot while it backs off.
        this.caller = Caller.builder()
                .destination(
                        "default",
                        to -> to.timeout(settings.timeout).attempts(1).breaker(false))
                .build();
        this.destination = caller.to(name);
        this.threadName = "loadline-consumer-" + name + "-worker";
        ThreadFactory threads = threads(threadName);
        // The limit bounds the threads, and the buffer the queues.
        this.handlers = async == null
                ? Executors.newCachedThreadPool(threads)
                : Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors(), threads);
        this.publisher = Executors.newSingleThreadExecutor(threads);
    }

    /** The handler is the application's code, and needs its class loader. */
    private static ThreadFactory threads(String name) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        return task -> {
            Thread thread = DaemonThreads.named(name).newThread(task);
            thread.setContextClassLoader(loader);
            return thread;
        };
    }

    @Override
    public void handle(Job job, Consumer<@Nullable Throwable> end) {
        if (async != null) {
            handlers.execute(() -> {
                CompletableFuture<?> call =
                        destination.callAsync(() -> requireNonNull(async.handle(job.message), "the handler's stage"));
                report(call, end);
                job.onCancel(() -> call.cancel(true));
            });
            return;
        }
        Queue<Task> own = freed.get();
        if (own == null || !own.offer(new Task(job, end))) {
            handlers.execute(() -> work(new Task(job, end)));
        }
    }

    /** Goes on with the job that gets the slot which it frees. That saves waking another thread. */
    private void work(Task first) {
        Queue<Task> next = new ArrayBlockingQueue<>(1);
        for (Task task = first; task != null; task = next.poll()) {
            Throwable failure = runBlocking(task.job(), requireNonNull(blocking));
            freed.set(next);
            try {
                task.end().accept(failure);
            } finally {
                freed.remove();
            }
        }
    }

    private @Nullable Throwable runBlocking(Job job, MessageHandler handler) {
        job.onCancel(Thread.currentThread()::interrupt);
        try {
            destination.call(() -> {
                handler.handle(job.message);
                return job;
            });
            return null;
        } catch (Exception | Error e) {
            return e;
        } finally {
            job.onCancel(null);
            Thread.interrupted();
        }
    }

    @Override
    public void deadLetter(Job job, Map<String, String> headers, Consumer<@Nullable Throwable> end) {
        publisher.execute(() -> {
            try {
                report(
                        job.withdrawn
                                ? CompletableFuture.failedStage(new CancellationException())
                                : job.receipt.deadLetter(headers),
                        end);
            } catch (Exception | Error e) {
                end.accept(e);
            }
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of failure too.
    private static void report(CompletionStage<?> stage, Consumer<@Nullable Throwable> end) {
        stage.whenComplete((result, failure) -> end.accept(failure == null ? null : Causes.unwrap(failure)));
    }

    boolean isHandlerThread() {
        return Thread.currentThread().getName().equals(threadName);
    }

    void close() {
        handlers.shutdown();
        publisher.shutdownNow();
        caller.close();
    }
}
