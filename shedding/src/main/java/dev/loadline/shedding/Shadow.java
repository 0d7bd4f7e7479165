package dev.loadline.shedding;

import dev.loadline.core.Admission;
import dev.loadline.core.Outcome;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Ticket;
import dev.loadline.core.Time;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Observe mode's permit. The request runs at once, while its shadow goes through the real stages: it waits where the
 * request would have waited, and then holds its slot for as long as the request really took.
 */
final class Shadow implements GatePermit {
    private final RequestContext context;
    private final Time time;
    private final long startNanos;
    private final Stages stages;
    private volatile Time.@Nullable Timer grace;
    private final CompletableFuture<Grant> grant = new CompletableFuture<>();
    private final AtomicBoolean released = new AtomicBoolean();

    private record Grant(GatePermit permit, long waitedNanos) {}

    Shadow(RequestContext context, Admission admission, Stages stages) {
        this.stages = stages;
        this.context = context;
        this.time = stages.time();
        this.startNanos = time.nanos();
        if (admission instanceof GatePermit permit) {
            grant.complete(new Grant(permit, 0));
        } else if (admission instanceof Ticket ticket) {
            ticket.onDecision(decision -> {
                if (decision instanceof GatePermit permit) {
                    grant.complete(new Grant(permit, time.nanos() - startNanos));
                }
            });
        }
    }

    @Override
    public RequestContext context() {
        return context;
    }

    @Override
    public void release(Outcome outcome) {
        if (released.compareAndSet(false, true)) {
            Time.Timer pending = grace;
            if (pending != null) {
                pending.cancel();
            }
            replay(permit -> permit.release(outcome));
        }
    }

    @Override
    public boolean becomeStream() {
        replay(GatePermit::becomeStream);
        return true;
    }

    @Override
    public boolean needsPrincipal() {
        return stages.intake().awaitsPrincipal(context);
    }

    @Override
    public @Nullable Rejection identify(@Nullable String principal) {
        replay(permit -> permit.identify(principal));
        return null;
    }

    @Override
    public void abandon(Runnable afterGrace) {
        grace = time.schedule(stages.graceNanos(), () -> {
            release(Outcome.IGNORED);
            afterGrace.run();
        });
    }

    /** Does to the shadow, if it is ever admitted, what just happened to the request, later by the time it waited. */
    @SuppressWarnings("FutureReturnValueIgnored") // The steps contain their own faults.
    private void replay(Consumer<GatePermit> step) {
        long happenedAtNanos = time.nanos();
        grant.thenAccept(granted -> {
            if (granted.waitedNanos() == 0) {
                step.accept(granted.permit());
            } else {
                time.schedule(
                        happenedAtNanos + granted.waitedNanos() - time.nanos(), () -> step.accept(granted.permit()));
            }
        });
    }
}
