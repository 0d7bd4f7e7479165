package dev.loadline.redis;

import static dev.loadline.core.internal.Locks.locked;

import dev.loadline.core.Rate;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Durations;
import dev.loadline.limiter.Fleet;
import dev.loadline.limiter.Tokens;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One instance's view of one of the fleet's buckets. No request waits for the ledger. It spends from a batch that was
 * paid for earlier, and when that is gone, on credit against what the bucket can hold by now. The next payment settles
 * the debt, so whatever is admitted too early is made up for.
 *
 * <p>A batch is paid for even if the bucket is empty, and becomes usable as that debt is refilled. Instances thus take
 * turns at a spent quota, and refusing needs no round trip.
 */
final class Lease implements Tokens {
    /** A batch is meant to last this long, and what the ledger said is believed for twice as long. */
    private static final long TERM_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final double ROUNDING = 1e-6;

    private final String id;
    private final Rate rate;
    private final double perNano;
    private final Ledger ledger;
    private final Time time;
    private final ReentrantLock lock = new ReentrantLock();

    /** Paid for and unspent; negative for a debt. */
    private long held;

    /** The most that the fleet's bucket can hold now. While the ledger is out of reach, this instance's own bucket. */
    private double balance;

    /** The part of the quota that {@link #balance} stands for. */
    private double share = 1;

    private long refilledAtNanos;
    private long paidAtNanos;
    private long spentSincePaid;
    private boolean paying;
    private Time.@Nullable Timer expiry;

    Lease(String id, Rate rate, Ledger ledger, Time time) {
        this.id = id;
        this.rate = rate;
        this.perNano = (double) rate.amount() / (double) Durations.clampedNanos(rate.period());
        this.ledger = ledger;
        this.time = time;
        this.balance = (double) rate.amount();
        this.refilledAtNanos = time.nanos();
        // So the first request shows no demand, and leases nothing.
        this.paidAtNanos = refilledAtNanos - 2 * TERM_NANOS;
    }

    @Override
    public boolean tryTake() {
        lock.lock();
        try {
            boolean reachable = refill();
            boolean taken = usable() > 1 - ROUNDING;
            if (taken && !reachable) {
                balance--;
            } else if (taken) {
                held--;
                spentSincePaid++;
            }
            if (reachable && (held < 0 || refilledAtNanos - paidAtNanos > 2 * TERM_NANOS)) {
                pay();
            }
            return taken;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void giveBack() {
        lock.lock();
        try {
            if (refill()) {
                held++;
                spentSincePaid = Math.max(0, spentSincePaid - 1);
                expireLater();
            } else {
                balance++;
            }
        } finally {
            lock.unlock();
        }
    }

    @Override
    public long nanosToNext() {
        return locked(lock, () -> {
            refill();
            return (long) Math.ceil(Math.max(0, 1 - usable()) / (perNano * share));
        });
    }

    private double usable() {
        return (double) held + balance;
    }

    /** Brings the balance up to now, and returns whether the ledger is in reach. */
    private boolean refill() {
        long nowNanos = time.nanos();
        Fleet.State fleet = ledger.state();
        double next = fleet.reachable() ? 1 : 1.0 / fleet.instances();
        balance += (double) (nowNanos - refilledAtNanos) * perNano * share;
        refilledAtNanos = nowNanos;
        if (!fleet.reachable()) {
            balance += (double) held;
            held = 0;
        }
        // Where there are more instances than tokens, each may still save up one.
        double most = Math.max(1, (double) rate.amount() * next) - (double) Math.max(0, held);
        balance = Math.min(most, balance * next / share);
        share = next;
        return fleet.reachable();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of failure too.
    private void pay() {
        if (paying) {
            return;
        }
        long tokens = nextBatch() - held;
        CompletionStage<Long> reply = ledger.charge(id, rate, tokens);
        if (reply != null) {
            paying = true;
            paidAtNanos = refilledAtNanos;
            spentSincePaid = 0;
            held += tokens;
            balance -= (double) tokens;
            reply.whenComplete((nanosToFull, failure) -> onPaid(nanosToFull));
        }
    }

    /**
     * A term's demand. With a term of at most half the period, all batches together leave half of the bucket free. A
     * burst is believed only by doubling, and may hold only a small part of a bucket that is slow to refill.
     */
    private long nextBatch() {
        double termNanos = Math.min((double) TERM_NANOS, (double) rate.amount() / perNano / 2);
        double demand = (double) spentSincePaid * termNanos / (double) Math.max(1, refilledAtNanos - paidAtNanos);
        double affordable = perNano * termNanos
                + Math.max(0, usable()) / (4.0 * ledger.state().instances());
        return (long) Math.min(Math.min(demand, affordable), 2.0 * (double) spentSincePaid);
    }

    /** @param nanosToFull null if the payment failed. It may have arrived all the same, so it is not made again. */
    private void onPaid(@Nullable Long nanosToFull) {
        lock.lock();
        try {
            paying = false;
            if (refill() && nanosToFull != null) {
                balance = (double) rate.amount() - (double) nanosToFull * perNano;
                if (held < 0) {
                    pay();
                }
                expireLater();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Tokens that are not spent here go back, since the key's requests may now reach other instances. */
    private void expireLater() {
        if (held > 0 && expiry == null) {
            expiry = time.schedule(2 * TERM_NANOS, this::expire);
        }
    }

    private void expire() {
        lock.lock();
        try {
            expiry = null;
            if (refill() && held > 0 && refilledAtNanos - paidAtNanos >= 2 * TERM_NANOS) {
                pay();
            }
            expireLater();
        } finally {
            lock.unlock();
        }
    }
}
