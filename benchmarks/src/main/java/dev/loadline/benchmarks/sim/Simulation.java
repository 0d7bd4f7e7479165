package dev.loadline.benchmarks.sim;

import dev.loadline.backpressure.ThreadUse;
import dev.loadline.benchmarks.load.Counts;
import dev.loadline.benchmarks.load.Fate;
import dev.loadline.core.Admission;
import dev.loadline.core.Deadline;
import dev.loadline.core.Decision;
import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateBuilder;
import dev.loadline.shedding.GatePermit;
import dev.loadline.testkit.VirtualTime;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Traffic through some protection into a service, on virtual time. The same seed gives the same run. */
public final class Simulation {
    private final VirtualTime time = new VirtualTime();
    private final SplittableRandom random;
    private final List<Stream> streams = new ArrayList<>();
    private final Queue<Runnable> awaitingThread = new ArrayDeque<>();
    private Protection protection = request -> Permit.FREE;
    private long clientTimeoutNanos = TimeUnit.SECONDS.toNanos(1);
    private @Nullable Gate gate;
    private int threads = Integer.MAX_VALUE;
    private int busyThreads;
    private long served;

    public Simulation(long seed) {
        this.random = new SplittableRandom(seed);
    }

    public VirtualTime time() {
        return time;
    }

    public void protect(Protection protection) {
        this.protection = protection;
    }

    /** Builds the gate on this simulation's time, and puts it in front. */
    public Gate protect(GateBuilder settings) {
        gate = settings.time(time, new SplittableRandom(0))
                .classifier((request, proposed) -> ((ThreadedRequest) request).context())
                .build();
        protection = gate::admit;
        return gate;
    }

    public void clientTimeout(Duration timeout) {
        clientTimeoutNanos = timeout.toNanos();
    }

    /** As in a servlet container, a request needs a thread before it meets the protection, and keeps it while it waits. */
    public void threads(int count) {
        threads = count;
    }

    /** Adds a stream of requests, which is silent until it gets a rate. */
    public Stream stream(RequestContext request, Service service, double millis, Spread spread) {
        Stream stream = new Stream(request, service, millis, spread);
        streams.add(stream);
        return stream;
    }

    /** Lets time pass, and returns the counts of the requests sent meanwhile. Late answers are still added to it. */
    public Counts run(double seconds) {
        Counts all = new Counts();
        for (Stream stream : streams) {
            stream.tallies = List.of(new Counts(), all);
        }
        time.advance(Duration.ofNanos((long) (seconds * 1e9)));
        return all;
    }

    /** How many requests have been answered in time so far. */
    public long served() {
        return served;
    }

    private Admission admit(RequestContext request, long queuedNanos) {
        return gate == null || threads == Integer.MAX_VALUE
                ? protection.admit(request)
                : gate.admit(new ThreadedRequest(request, queuedNanos, new ThreadUse(busyThreads, threads, false)));
    }

    private void onThread(Runnable request) {
        if (busyThreads < threads) {
            busyThreads++;
            request.run();
        } else {
            awaitingThread.add(request);
        }
    }

    private void leaveThread() {
        if (awaitingThread.isEmpty()) {
            busyThreads--;
        } else {
            time.schedule(0, awaitingThread.remove());
        }
    }

    /** Poisson arrivals of one kind of request. */
    public final class Stream {
        private final RequestContext request;
        private final Service service;
        private final Spread spread;
        private final RandomGenerator arrivals = random.split();

        /** Drawn from on admission, so that every contender's n-th call is equally long. */
        private final RandomGenerator lengths = random.split();

        private double millis;
        private @Nullable Duration deadline;
        private Outcome outcome = Outcome.SUCCESS;
        private int tries = 1;
        private List<Counts> tallies = List.of(new Counts());
        private Time.Timer next = () -> {};

        private Stream(RequestContext request, Service service, double millis, Spread spread) {
            this.request = request;
            this.service = service;
            this.millis = millis;
            this.spread = spread;
        }

        public Stream rate(double perSecond) {
            next.cancel();
            if (perSecond > 0) {
                next = time.schedule((long) (arrivals.nextExponential() * 1e9 / perSecond), () -> {
                    rate(perSecond);
                    new Errand(() -> {}).send();
                });
            }
            return this;
        }

        /** Adds callers that each send their next request as soon as they have an answer. */
        public void closedLoop(int callers) {
            for (int i = 0; i < callers; i++) {
                time.schedule(10_000, () -> new Errand(() -> closedLoop(1)).send());
            }
        }

        public void millis(double millis) {
            this.millis = millis;
        }

        /** A deadline that the caller sets. */
        public Stream deadline(Duration timeout) {
            this.deadline = timeout;
            return this;
        }

        public Stream outcome(Outcome outcome) {
            this.outcome = outcome;
            return this;
        }

        /** Clients try again at once after a refusal or their timeout, up to this many times in all. */
        public Stream tries(int tries) {
            this.tries = tries;
            return this;
        }

        /** This stream's part of the latest {@link #run}. */
        public Counts counts() {
            return tallies.get(0);
        }

        /** What one client wants done. Its fate is that of its last try. */
        private final class Errand {
            private final List<Counts> counted = tallies;
            private final long sentAtNanos = time.nanos();
            private final Runnable afterwards;
            private int tried;
            private int ended;

            Errand(Runnable afterwards) {
                this.afterwards = afterwards;
            }

            void send() {
                int attempt = ++tried;
                long triedAtNanos = time.nanos();
                Time.Timer timeout = time.schedule(clientTimeoutNanos, () -> end(attempt, Fate.TIMED_OUT));
                onThread(() -> {
                    RequestContext sent =
                            deadline == null ? request : request.withDeadline(Deadline.after(deadline, time));
                    Consumer<Fate> answer = fate -> {
                        timeout.cancel();
                        leaveThread();
                        end(attempt, fate);
                    };
                    admit(sent, time.nanos() - triedAtNanos).onDecision(decision -> handle(sent, decision, answer));
                });
            }

            private void handle(RequestContext sent, Decision decision, Consumer<Fate> answer) {
                if (!(decision instanceof Permit permit)) {
                    answer.accept(Fate.REFUSED);
                    return;
                }
                service.start(Math.max(100, (long) (millis * spread.draw(lengths) * 1e6)), () -> {
                    permit.release(outcome);
                    Deadline due = (permit instanceof GatePermit ours ? ours.context() : sent).deadline();
                    answer.accept(due.isExpired() ? Fate.FAILED : Fate.SERVED);
                });
            }

            private void end(int attempt, Fate fate) {
                if (attempt <= ended) {
                    return;
                }
                ended = attempt;
                if (fate != Fate.SERVED && tried < tries) {
                    time.schedule(1_000_000, this::send);
                    return;
                }
                served += fate == Fate.SERVED ? 1 : 0;
                counted.forEach(counts -> counts.add(fate, time.nanos() - sentAtNanos));
                afterwards.run();
            }
        }
    }
}
