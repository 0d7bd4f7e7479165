package dev.loadline.shedding;

import dev.loadline.core.Admission;
import dev.loadline.core.Deadline;
import dev.loadline.core.Decision;
import dev.loadline.core.Outcome;
import dev.loadline.core.Priority;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.core.Reloadable;
import dev.loadline.core.RequestContext;
import dev.loadline.core.RetryMark;
import dev.loadline.core.Ticket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides who gets in. Each request passes, in this order, its deadline, the application's guards, the quotas, and the
 * priority queue in front of the limit. Thread-safe; share one gate among everything that shares a bottleneck.
 *
 * <pre>{@code
 * Gate gate = Gate.builder().build();
 * Report report = gate.call(Priority.LOW, () -> buildReport());
 * }</pre>
 */
public final class Gate implements Reloadable, AutoCloseable {
    /** Enough for every prober that there is. Probes beyond it are treated as ordinary requests. */
    private static final int PROBES_AT_ONCE = 16;

    /** The permits whose work this thread is doing, innermost first. */
    private static final ThreadLocal<@Nullable Held> HELD = new ThreadLocal<>();

    private record Held(
            Gate gate, GatePermit permit, @Nullable Held outer) {}

    private final Assembly assembly;
    private final Cap probes = new Cap(PROBES_AT_ONCE, new AtomicInteger());

    Gate(GateBuilder settings) {
        this.assembly = new Assembly(settings);
    }

    public static GateBuilder builder() {
        return new GateBuilder();
    }

    /**
     * Admits a transport's request. Never blocks.
     *
     * @return a {@link GatePermit}, a {@link Rejection}, or a {@link Ticket} for one of those
     */
    public Admission admit(InboundRequest request) {
        Stages stages = assembly.stages();
        if (stages.mode() == Mode.OFF) {
            return new Bypass(RequestContext.NONE, null, stages.time());
        }
        Intake intake = stages.intake();
        Routes.Match match = intake.match(request);
        Handler handler = request.handler();
        Route route = intake.route(match, handler);
        boolean probe = !route.exempt() && Intake.isProbe(request, match, handler) && probes.tryEnter();
        if (probe || route.exempt()) {
            return new Bypass(
                    RequestContext.of(route.priority()).withRoute(route.name()).withRetryMark(new RetryMark()),
                    probe ? probes : null,
                    stages.time());
        }
        long queuedNanos = request.queuedNanos();
        Deadline own = intake.ownDeadline(route, queuedNanos);
        RequestContext context = intake.classify(request, route, queuedNanos);
        Passage passage = new Passage(stages, context, own, intake.awaitsPrincipal(context));
        return enforce(
                stages,
                context,
                Deadline.none(),
                passage.begin(request, Intake.kind(request, context, handler), route.stream(), queuedNanos));
    }

    /** Admits any piece of work, as {@link #admit(InboundRequest)} does. Give unlike kinds of work unlike routes. */
    public Admission admit(RequestContext work) {
        Stages stages = assembly.stages();
        if (stages.mode() == Mode.OFF) {
            return new Bypass(work, null, stages.time());
        }
        Intake intake = stages.intake();
        Deadline own = intake.ownDeadline(Route.DEFAULT, 0);
        RequestContext context = intake.bound(work);
        return enforce(
                stages,
                context,
                work.deadline(),
                new Passage(stages, context, own, false)
                        .begin(null, work.route().hashCode(), false, -1));
    }

    /** In observe mode the work keeps only the deadline that it {@code brought}. One of ours would cut its calls short. */
    private static Admission enforce(Stages stages, RequestContext context, Deadline brought, Admission admission) {
        return stages.mode() == Mode.OBSERVE ? new Shadow(context.withDeadline(brought), admission, stages) : admission;
    }

    /** See {@link #call(RequestContext, Work)}. */
    public <T, E extends Exception> T call(Priority priority, Work<T, E> work) throws E, InterruptedException {
        return call(RequestContext.of(priority), work);
    }

    /**
     * Runs the work on this thread, in the given context, after waiting in the queue if need be. Inside work that this
     * gate has admitted, it runs at once, under the same permit.
     *
     * @throws RejectedException if the work was refused, and so never started
     */
    public <T, E extends Exception> T call(RequestContext context, Work<T, E> work) throws E, InterruptedException {
        if (holdsSlotOnThisThread()) {
            // Waiting for a second slot while holding one could deadlock.
            try (RequestContext.Scope scope = context.withDeadline(
                            context.deadline().earliest(RequestContext.current().deadline()))
                    .enter()) {
                return work.run();
            }
        }
        Decision decision = admit(context).await();
        if (decision instanceof Rejection rejection) {
            throw new RejectedException(rejection);
        }
        GatePermit permit = (GatePermit) decision;
        Outcome outcome = Outcome.FAILED;
        try (RequestContext.Scope scope = enter(permit)) {
            T result = work.run();
            outcome = Outcome.SUCCESS;
            return result;
        } finally {
            permit.release(outcome);
        }
    }

    private boolean holdsSlotOnThisThread() {
        for (Held held = HELD.get(); held != null; held = held.outer()) {
            if (held.gate() == this
                    && (held.permit() instanceof Passage passage
                            ? passage.holdsSlot()
                            : held.permit() instanceof Shadow)) {
                return true;
            }
        }
        return false;
    }

    /** Marks this thread as doing the permit's work until the scope is closed, and makes its context the current one. */
    public RequestContext.Scope enter(GatePermit permit) {
        Held outer = HELD.get();
        HELD.set(new Held(this, permit, outer));
        RequestContext.Scope scope = permit.context().enter();
        return () -> {
            scope.close();
            HELD.set(outer);
        };
    }

    /** What a transport sends in the handler's place. */
    public Replies replies() {
        return assembly.stages().replies();
    }

    public GateSnapshot snapshot() {
        return assembly.snapshot();
    }

    public Mode mode() {
        return assembly.stages().mode();
    }

    /** For a framework that checks the routes against its handlers. */
    public List<RoutePath> routes() {
        return assembly.stages().intake().paths();
    }

    /**
     * Changes the present settings, all at once: {@code gate.update(settings -> settings.mode(Mode.OFF))}. What the limit has
     * learned, what tenants have spent and who is waiting all stay.
     *
     * @throws IllegalArgumentException if the result would be bad. Nothing has changed then.
     */
    public void update(Consumer<GateBuilder> change) {
        assembly.revisions().update(change);
    }

    @Override
    public Runnable prepare(Map<String, String> settings) {
        return assembly.revisions().prepare(next -> next.settings(settings));
    }

    public void addListener(GateListener listener) {
        assembly.stages().listeners().add(listener);
    }

    public void removeListener(GateListener listener) {
        assembly.stages().listeners().remove(listener);
    }

    /** Refuses whoever waits or would need a slot from now on. Admitted work goes on. */
    @Override
    public void close() {
        assembly.close();
    }

    /** Like {@link Callable}, but it keeps the type of what it throws. */
    @FunctionalInterface
    public interface Work<T extends @Nullable Object, E extends Exception> {
        T run() throws E;
    }
}
