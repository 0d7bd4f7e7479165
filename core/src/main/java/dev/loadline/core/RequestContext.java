package dev.loadline.core;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What Loadline knows about a request. Pass it explicitly where you can; {@link #current()} is a convenience for code
 * that runs on the thread where the request was admitted.
 *
 * @param route the name of the matching route, or {@link #DEFAULT_ROUTE}
 * @param tenant the key that quotas count by, if there is one
 * @param attempt 1 for a first try
 * @param retryMark shared by all the calls made for the request
 */
public record RequestContext(
        String route,
        Priority priority,
        Deadline deadline,
        @Nullable String tenant,
        int attempt,
        RetryMark retryMark) {
    public static final String DEFAULT_ROUTE = "default";

    /** What is current outside any request: normal priority and no deadline. */
    public static final RequestContext NONE = of(Priority.NORMAL);

    private static final ThreadLocal<@Nullable RequestContext> CURRENT = new ThreadLocal<>();

    public RequestContext {
        requireNonNull(route, "route");
        requireNonNull(priority, "priority");
        requireNonNull(deadline, "deadline");
        requireNonNull(retryMark, "retryMark");
        if (attempt < 1) {
            throw new IllegalArgumentException("attempt must be at least 1, got " + attempt);
        }
    }

    public static RequestContext of(Priority priority) {
        return new RequestContext(DEFAULT_ROUTE, priority, Deadline.none(), null, 1, RetryMark.NONE);
    }

    /** The context of the request on this thread. Outside a request: {@link #NONE}. */
    public static RequestContext current() {
        return requireNonNullElse(CURRENT.get(), NONE);
    }

    /** Whether this is {@link #NONE} itself, and not a context that somebody made with the same values. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isNone() {
        return this == NONE;
    }

    /** An executor for parts of a request: each task runs in the context of the thread that submitted it. */
    public static Executor propagating(Executor executor) {
        return task -> executor.execute(current().wrap(task));
    }

    /** An executor for work that outlives its request: each task inherits the priority, but not the deadline. */
    public static Executor detaching(Executor executor) {
        return task -> executor.execute(current().detached().wrap(task));
    }

    public RequestContext withRoute(String route) {
        return new RequestContext(route, priority, deadline, tenant, attempt, retryMark);
    }

    public RequestContext withPriority(Priority priority) {
        return new RequestContext(route, priority, deadline, tenant, attempt, retryMark);
    }

    public RequestContext withDeadline(Deadline deadline) {
        return new RequestContext(route, priority, deadline, tenant, attempt, retryMark);
    }

    public RequestContext withTenant(@Nullable String tenant) {
        return new RequestContext(route, priority, deadline, tenant, attempt, retryMark);
    }

    public RequestContext withRetryMark(RetryMark retryMark) {
        return new RequestContext(route, priority, deadline, tenant, attempt, retryMark);
    }

    /** For work that outlives the request: the same priority, but no deadline and no caller. */
    public RequestContext detached() {
        return withDeadline(Deadline.none()).withRetryMark(retryMark.detached());
    }

    /** Makes this the {@linkplain #current() current} context until the scope is closed, on this same thread. */
    public Scope enter() {
        RequestContext outer = CURRENT.get();
        CURRENT.set(this);
        return () -> CURRENT.set(outer);
    }

    /** The task, made to run in this context on whatever thread. */
    public Runnable wrap(Runnable task) {
        return () -> {
            try (Scope scope = enter()) {
                task.run();
            }
        };
    }

    /** Restores the context that was current before. */
    public interface Scope extends AutoCloseable {
        @Override
        void close();
    }
}
