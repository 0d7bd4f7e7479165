package dev.loadline.shedding;

import dev.loadline.backpressure.HiddenQueue;
import dev.loadline.backpressure.WaitQueue;
import dev.loadline.core.Admission;
import dev.loadline.core.Checks;
import dev.loadline.core.Deadline;
import dev.loadline.core.Decision;
import dev.loadline.core.Faults;
import dev.loadline.core.Outcome;
import dev.loadline.core.Priority;
import dev.loadline.core.RejectedException;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.RetryMark;
import dev.loadline.core.Ticket;
import dev.loadline.core.Time;
import dev.loadline.limiter.Limit;
import dev.loadline.limiter.Limiter;
import dev.loadline.limiter.QuotaTable;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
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
public final class Gate implements AutoCloseable {
    /** Enough for every prober that there is. Probes beyond it are treated as ordinary requests. */
    private static final int PROBES_AT_ONCE = 16;

    /** The permits whose work this thread is doing, innermost first. */
    private static final ThreadLocal<@Nullable Held> HELD = new ThreadLocal<>();

    private record Held(
            Gate gate, GatePermit permit, @Nullable Held outer) {}

    private final Mode mode;
    private final Intake intake;
    private final Stages stages;
    private final Replies replies;
    private final Cap probes = new Cap(PROBES_AT_ONCE);
    private volatile OptionalInt estimatedLimit = OptionalInt.empty();

    Gate(GateBuilder settings) {
        Time time = settings.time;
        List<Route> routes =
                settings.routes.values().stream().map(RouteBuilder::build).toList();
        Quotas quotas = new Quotas(
                settings.perKeyQuota, settings.totalQuota, routes, new QuotaTable(settings.maxQuotaKeys, time));
        Checks.require(
                !quotas.countsByKey() || settings.quotaKey != QuotaKey.ADDRESS || settings.proxies != null,
                "a quota by address needs trust.proxies to be set, because behind a proxy every address looks alike:"
                        + " list the proxies, or set trust.proxies=none, or choose another quota.key");
        Tally tally = new Tally();
        GateLog log = new GateLog(this::snapshot, time);
        Listeners listeners = new Listeners();
        settings.listeners.forEach(listeners::add);
        Limiter limiter =
                new Limiter(settings.newLimit(limit -> time.schedule(0, () -> onEstimate(limit))), time, change -> {
                    log.onLimitChanged(change);
                    listeners.onLimitChanged(change);
                });
        RetryAfter retryAfter = new RetryAfter(tally, time, settings.random);
        this.mode = settings.mode;
        this.intake = new Intake(
                settings,
                routes,
                quotas.countsByKey() || settings.quotaKey != QuotaKey.ADDRESS ? settings.quotaKey : null,
                tally);
        this.replies = new Replies(settings.rejectStatus, settings.rejectionWriter, retryAfter);
        this.stages = new Stages(
                time,
                List.copyOf(settings.guards),
                new Faults(Gate.class, "A guard"),
                quotas,
                new Cap(settings.maxOpenStreams),
                limiter,
                new WaitQueue(limiter, settings.queueSize, settings.queueMaxWait, time),
                new HiddenQueue(limiter, time),
                intake,
                retryAfter,
                tally,
                log,
                listeners);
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
        if (mode == Mode.OFF) {
            return new Bypass(RequestContext.of(Priority.NORMAL), null, stages.time());
        }
        Routes.Match match = intake.match(request);
        Route route = intake.route(match);
        boolean probe = !route.exempt() && Intake.isProbe(request, match) && probes.tryEnter();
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
        return enforce(context, passage.begin(request, Intake.kind(request, context), route.stream(), queuedNanos));
    }

    /** Admits any piece of work, as {@link #admit(InboundRequest)} does. Give unlike kinds of work unlike routes. */
    public Admission admit(RequestContext work) {
        if (mode == Mode.OFF) {
            return new Bypass(work, null, stages.time());
        }
        Deadline own = intake.ownDeadline(Route.DEFAULT, 0);
        RequestContext context = intake.bound(work);
        return enforce(
                context,
                new Passage(stages, context, own, false)
                        .begin(null, work.route().hashCode(), false, -1));
    }

    private Admission enforce(RequestContext context, Admission admission) {
        return mode == Mode.OBSERVE ? new Shadow(context, admission, stages) : admission;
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
        return replies;
    }

    public GateSnapshot snapshot() {
        int limit = stages.limiter().limit();
        return new GateSnapshot(
                mode,
                limit == Limit.NONE ? OptionalInt.empty() : OptionalInt.of(limit),
                estimatedLimit,
                stages.limiter().inFlight(),
                stages.queue().waiting(),
                stages.streams().count(),
                stages.quotas().keys(),
                stages.tally().completed(),
                stages.tally().rejected(),
                stages.tally().ignoredHeaders());
    }

    public void addListener(GateListener listener) {
        stages.listeners().add(listener);
    }

    public void removeListener(GateListener listener) {
        stages.listeners().remove(listener);
    }

    /** Refuses whoever waits or would need a slot from now on. Admitted work goes on. */
    @Override
    public void close() {
        stages.log().close();
        stages.queue().close();
    }

    private void onEstimate(int limit) {
        estimatedLimit = OptionalInt.of(limit);
        stages.log().onEstimate(limit, stages.limiter().inFlight());
    }

    /** Like {@link Callable}, but it keeps the type of what it throws. */
    @FunctionalInterface
    public interface Work<T extends @Nullable Object, E extends Exception> {
        T run() throws E;
    }
}
