package dev.loadline.shedding;

import static java.util.Objects.requireNonNull;

import dev.loadline.backpressure.ThreadUse;
import dev.loadline.backpressure.internal.Applicant;
import dev.loadline.core.Admission;
import dev.loadline.core.Deadline;
import dev.loadline.core.Decision;
import dev.loadline.core.Guard;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import dev.loadline.limiter.Call;
import dev.loadline.limiter.Quota;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * One request's way through the stages, and then its permit. It records what each stage took, so that a later refusal
 * or the release gives back exactly that. Each thing held is claimed by one atomic step, so releases may race freely.
 */
final class Passage implements GatePermit, Applicant {

    private static final AtomicIntegerFieldUpdater<Passage> STATE =
            AtomicIntegerFieldUpdater.newUpdater(Passage.class, "state");

    /** Holds nothing that a release must free: not yet admitted, or already released. */
    private static final int EMPTY = 0;

    private static final int IN_SLOT = 1;
    private static final int IN_STREAM = 2;

    /** Under the cap on streams while it waits for its client, but otherwise an ordinary request. */
    private static final int ASIDE = 3;

    private final Stages stages;

    /** The deadline that the settings alone give the request. */
    private final Deadline ownDeadline;

    // Volatile writes would cost more than the rest of an admission. These two change only in identify, whose caller
    // hands the permit on safely, as any code that shares work between threads does.
    private RequestContext context;
    private boolean awaitsPrincipal;

    private volatile int state;

    /** The deadline was meant for an ordinary request. It would fail every call that the stream makes later. */
    private volatile boolean becameStream;

    private volatile Time.@Nullable Timer timer;
    private List<Permit> guardPermits = List.of();
    private List<Quota> charged = List.of();
    private @Nullable Call slot;
    private @Nullable InboundRequest inbound;

    Passage(Stages stages, RequestContext context, Deadline ownDeadline, boolean awaitsPrincipal) {
        this.ownDeadline = ownDeadline;
        this.stages = stages;
        this.context = context.deadline().isFinite()
                ? context.withDeadline(context.deadline().unless(() -> becameStream))
                : context;
        this.awaitsPrincipal = awaitsPrincipal;
    }

    Admission begin(@Nullable InboundRequest inbound, int kind, boolean stream, long queuedNanos) {
        this.inbound = inbound;
        Admission admission = pass(kind, stream, queuedNanos);
        this.inbound = null;
        return admission;
    }

    private Admission pass(int kind, boolean stream, long queuedNanos) {
        if (queuedNanos >= 0 && stages.hiddenQueue().refuses(context, queuedNanos, this)) {
            return onRefused(Reason.SERVER_BUSY);
        }
        if (context.deadline().isExpired()) {
            return onRefused(Reason.DEADLINE_EXPIRED);
        }
        Rejection rejection = passGuards();
        if (rejection == null) {
            rejection = charge(stages.quotas().dueFrom(context, awaitsPrincipal));
        }
        if (rejection != null) {
            return refuse(rejection);
        }
        if (stream) {
            return stages.streams().tryEnter() ? admit(IN_STREAM, 0) : onRefused(Reason.TOO_MANY_STREAMS);
        }
        return stages.queue().acquire(context, kind, this);
    }

    @Override
    public @Nullable String tenant() {
        return context.tenant() != null || inbound == null
                ? context.tenant()
                : stages.intake().addressOf(inbound);
    }

    @Override
    public @Nullable ThreadUse threads() {
        return inbound == null ? null : inbound.threads();
    }

    private @Nullable Rejection passGuards() {
        if (stages.guards().isEmpty()) {
            return null;
        }
        guardPermits = new ArrayList<>();
        for (Guard guard : stages.guards()) {
            try {
                Decision decision = requireNonNull(guard.tryAcquire(context), "the guard's decision");
                if (decision instanceof Rejection rejection) {
                    return rejection;
                }
                guardPermits.add((Permit) decision);
            } catch (RuntimeException | Error e) {
                stages.guardFaults().report(e);
                return new Rejection(Reason.GUARD_REFUSED);
            }
        }
        return null;
    }

    private @Nullable Rejection charge(List<Quota> quotas) {
        Rejection rejection = stages.quotas().tryTake(quotas, context);
        if (rejection == null) {
            charged = quotas;
        }
        return rejection;
    }

    @Override
    public Decision onGranted(Call slot, long waitedNanos) {
        this.slot = slot;
        return admit(IN_SLOT, waitedNanos);
    }

    private Decision admit(int place, long waitedNanos) {
        STATE.lazySet(this, place);
        stages.listeners().onAdmitted(context, waitedNanos);
        return this;
    }

    @Override
    public Decision onRefused(Reason reason) {
        return refuse(new Rejection(reason));
    }

    @Override
    public void onCancelled() {
        stages.quotas().giveBack(charged, context);
        releaseGuards(Outcome.IGNORED);
    }

    private Rejection refuse(Rejection rejection) {
        onCancelled();
        return stages.report(context, rejection);
    }

    @Override
    public RequestContext context() {
        return context;
    }

    @Override
    public void release(Outcome reported) {
        int place = STATE.getAndSet(this, EMPTY);
        if (place == EMPTY) {
            return;
        }
        boolean late = place != IN_STREAM
                && reported != Outcome.IGNORED
                && context.deadline().isExpired();
        Outcome outcome = late ? Outcome.TIMED_OUT : reported;
        // Counted first, so that whoever sees nothing in flight also sees final counts.
        stages.tally().onCompleted(context.priority(), outcome);
        stages.listeners().onCompleted(context, outcome);
        // A call that the handler made gives up just before the deadline, so a timeout need not be late.
        boolean hurried =
                outcome == Outcome.TIMED_OUT && context.deadline().remainingNanos() < ownDeadline.remainingNanos();
        Outcome evidence = hurried ? despiteCaller(reported) : outcome;
        releaseGuards(evidence);
        if (awaitsPrincipal && outcome == Outcome.SUCCESS) {
            stages.quotas().onServedUnidentified();
        }
        vacate(place, evidence);
    }

    /** A caller's short deadline is no evidence against the service. How long finished work took still is. */
    private static Outcome despiteCaller(Outcome reported) {
        return reported == Outcome.SUCCESS ? Outcome.SUCCESS : Outcome.IGNORED;
    }

    boolean holdsSlot() {
        return state == IN_SLOT || state == ASIDE;
    }

    boolean isInSlot() {
        return state == IN_SLOT;
    }

    boolean isAside() {
        return state == ASIDE;
    }

    @Override
    public ClientWait watchClient() {
        return stages.slowClients().watch(this);
    }

    void stepAside() {
        if (!stages.streams().tryEnter()) {
            return;
        }
        Call held;
        synchronized (this) {
            held = STATE.compareAndSet(this, IN_SLOT, ASIDE) ? slot : null;
        }
        if (held == null) {
            stages.streams().leave();
        } else {
            stages.queue().release(held, Outcome.IGNORED);
        }
    }

    /** What is left of the work is a kind of its own. */
    void stepBack() {
        if (state != ASIDE) {
            return;
        }
        Call fresh = stages.limiter().acquireBeyondLimit(~context.route().hashCode());
        boolean back;
        synchronized (this) {
            slot = state == ASIDE ? fresh : slot;
            back = STATE.compareAndSet(this, ASIDE, IN_SLOT);
        }
        if (back) {
            stages.streams().leave();
        } else {
            stages.queue().release(fresh, Outcome.IGNORED);
        }
    }

    private void vacate(int place, Outcome outcome) {
        setTimer(null);
        if (place == IN_SLOT) {
            stages.queue().release(requireNonNull(slot), outcome);
        } else {
            stages.streams().leave();
        }
    }

    private void releaseGuards(Outcome outcome) {
        for (int i = guardPermits.size() - 1; i >= 0; i--) {
            Permit permit = guardPermits.get(i);
            stages.guardFaults().contain(() -> permit.release(outcome));
        }
    }

    @Override
    public boolean becomeStream() {
        int place = STATE.getAndUpdate(this, now -> now == ASIDE ? IN_STREAM : now);
        if (place == ASIDE) {
            becameStream = true;
            setTimer(null);
        }
        if (place != IN_SLOT) {
            return true;
        }
        if (!stages.streams().tryEnter()) {
            stages.report(context, new Rejection(Reason.TOO_MANY_STREAMS));
            return false;
        }
        becameStream = true;
        // It may have stepped aside or been released meanwhile. The place just taken is then one too many.
        vacate(STATE.getAndUpdate(this, now -> now == EMPTY ? EMPTY : IN_STREAM), Outcome.IGNORED);
        return true;
    }

    @Override
    public boolean needsPrincipal() {
        return awaitsPrincipal;
    }

    @Override
    public @Nullable Rejection identify(@Nullable String principal) {
        if (!awaitsPrincipal || state == EMPTY) {
            return null;
        }
        awaitsPrincipal = false;
        context = context.withTenant(principal);
        Rejection rejection = stages.quotas().tryTakeByPrincipal(context);
        int place = rejection == null ? EMPTY : STATE.getAndSet(this, EMPTY);
        if (rejection == null || place == EMPTY) {
            return null;
        }
        Rejection reported = refuse(rejection);
        vacate(place, Outcome.IGNORED);
        return reported;
    }

    @Override
    public Deadline answerBy() {
        return context.deadline();
    }

    @Override
    public void whenOverdue(Runnable action) {
        if (context.deadline().isFinite()) {
            keep(stages.alarms().set(stages.time().nanos() + context.deadline().remainingNanos(), action));
        }
    }

    @Override
    public void abandon(Runnable afterGrace) {
        keep(stages.time().schedule(stages.graceNanos(), () -> {
            release(Outcome.IGNORED);
            afterGrace.run();
        }));
    }

    private void keep(Time.Timer next) {
        setTimer(next);
        if (state == EMPTY) {
            setTimer(null);
        }
    }

    private void setTimer(Time.@Nullable Timer next) {
        Time.Timer previous = timer;
        if (previous != null) {
            previous.cancel();
        }
        if (next != null) {
            timer = next;
        }
    }
}
