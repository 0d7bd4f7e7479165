package dev.loadline.benchmarks.sim;

import dev.loadline.benchmarks.load.Counts;
import dev.loadline.benchmarks.load.Fate;
import dev.loadline.core.Decision;
import dev.loadline.core.Outcome;
import dev.loadline.core.RequestContext;
import dev.loadline.core.Time;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateBuilder;
import dev.loadline.shedding.GatePermit;
import dev.loadline.testkit.VirtualTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** Open-model traffic through a gate into a service. The same seed gives the same run. */
public final class Simulation {
    private final VirtualTime time = new VirtualTime();
    private final RandomGenerator random;
    private final Gate gate;
    private final List<Stream> streams = new ArrayList<>();
    private long clientTimeoutNanos = TimeUnit.SECONDS.toNanos(1);

    public Simulation(long seed, GateBuilder gate) {
        this.random = new SplittableRandom(seed);
        this.gate = gate.time(time, new SplittableRandom(seed)).build();
    }

    public VirtualTime time() {
        return time;
    }

    public Gate gate() {
        return gate;
    }

    public void clientTimeout(Duration timeout) {
        clientTimeoutNanos = timeout.toNanos();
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

    /** Poisson arrivals of one kind of request. */
    public final class Stream {
        private final RequestContext request;
        private final Service service;
        private final Spread spread;
        private final RandomGenerator own = new SplittableRandom(random.nextLong());
        private double millis;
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
                next = time.schedule((long) (own.nextExponential() * 1e9 / perSecond), () -> {
                    rate(perSecond);
                    send(() -> {});
                });
            }
            return this;
        }

        /** Adds callers that each send their next request as soon as they have an answer. */
        public void closedLoop(int callers) {
            for (int i = 0; i < callers; i++) {
                time.schedule(10_000, () -> send(() -> closedLoop(1)));
            }
        }

        public void millis(double millis) {
            this.millis = millis;
        }

        /** This stream's part of the latest {@link #run}. */
        public Counts counts() {
            return tallies.get(0);
        }

        private void send(Runnable answered) {
            List<Counts> counted = tallies;
            long sentAtNanos = time.nanos();
            double factor = spread.draw(own);
            Consumer<Decision> receiver = decision -> {
                if (decision instanceof GatePermit permit) {
                    service.start((long) (millis * factor * 1e6), () -> {
                        long latencyNanos = time.nanos() - sentAtNanos;
                        boolean inTime = latencyNanos <= clientTimeoutNanos
                                && !permit.context().deadline().isExpired();
                        counted.forEach(counts -> counts.add(inTime ? Fate.SERVED : Fate.TIMED_OUT, latencyNanos));
                        permit.release(Outcome.SUCCESS);
                        answered.run();
                    });
                } else {
                    counted.forEach(counts -> counts.add(Fate.REFUSED, time.nanos() - sentAtNanos));
                    answered.run();
                }
            };
            gate.admit(request).onDecision(receiver);
        }
    }
}
