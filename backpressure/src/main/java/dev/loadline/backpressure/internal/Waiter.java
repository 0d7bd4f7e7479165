package dev.loadline.backpressure.internal;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Deadline;
import dev.loadline.core.Decision;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.Reason;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Ticket;
import dev.loadline.core.Time;
import dev.loadline.limiter.Call;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A request in the queue. Whoever takes it out of the lanes, under the queue's lock, decides its one outcome. */
final class Waiter implements Ticket {
    private final WaitQueue queue;
    private final Applicant applicant;
    private final RequestContext request;
    private final int kind;
    private final int rank;
    private final long arrival;
    private final long sinceNanos;
    private final AtomicReference<@Nullable Consumer<Decision>> receiver = new AtomicReference<>();
    private final AtomicInteger missingParts = new AtomicInteger(2);
    private volatile @Nullable Decision decision;
    private Time.@Nullable Timer timer;

    Waiter(
            WaitQueue queue,
            Applicant applicant,
            RequestContext request,
            int kind,
            int rank,
            long arrival,
            long sinceNanos) {
        this.queue = queue;
        this.applicant = applicant;
        this.request = request;
        this.kind = kind;
        this.rank = rank;
        this.arrival = arrival;
        this.sinceNanos = sinceNanos;
    }

    int rank() {
        return rank;
    }

    int kind() {
        return kind;
    }

    long arrival() {
        return arrival;
    }

    long sinceNanos() {
        return sinceNanos;
    }

    Deadline deadline() {
        return request.deadline();
    }

    void setTimer(Time.@Nullable Timer next) {
        if (timer != null) {
            timer.cancel();
        }
        timer = next;
    }

    void grant(Call slot, long nowNanos) {
        decision = applicant.onGranted(slot, nowNanos - sinceNanos);
        deliverIfComplete();
    }

    void refuse(Reason reason) {
        decision = applicant.onRefused(reason);
        deliverIfComplete();
    }

    @Override
    public void onDecision(Consumer<Decision> receiver) {
        if (!this.receiver.compareAndSet(null, receiver)) {
            throw new IllegalStateException("a ticket has only one receiver");
        }
        deliverIfComplete();
    }

    @Override
    public boolean cancel() {
        boolean cancelled = queue.withdraw(this);
        if (cancelled) {
            applicant.onCancelled();
        }
        return cancelled;
    }

    private void deliverIfComplete() {
        if (missingParts.decrementAndGet() != 0) {
            return;
        }
        Decision made = requireNonNull(decision);
        try {
            requireNonNull(receiver.get()).accept(made);
        } catch (RuntimeException | Error e) {
            queue.onReceiverFault(e);
            if (made instanceof Permit permit) {
                permit.release(Outcome.IGNORED);
            }
        }
    }
}
