package dev.loadline.shedding.metrics;

import dev.loadline.core.Outcome;
import dev.loadline.core.Priority;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.internal.Labels;
import dev.loadline.limiter.Fleet;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateListener;
import dev.loadline.shedding.GateSnapshot;
import dev.loadline.shedding.Mode;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** Publishes a gate's meters: {@code new GateMetrics(gate).bindTo(registry)}. Closing removes them again. */
public final class GateMetrics implements MeterBinder, AutoCloseable {

    private final Gate gate;
    private final Tags tags;
    private final List<Binding> bindings = new CopyOnWriteArrayList<>();

    public GateMetrics(Gate gate) {
        this(gate, "default");
    }

    /** The name tells several gates in one registry apart. */
    public GateMetrics(Gate gate, String name) {
        this.gate = gate;
        this.tags = Tags.of("gate", name);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Binding binding = new Binding(registry);
        binding.gauge(
                "loadline.limit",
                "Requests that may run at once; NaN while there is no limit",
                state -> orNaN(state.limit()));
        binding.gauge(
                "loadline.limit.estimate",
                "In observe mode, an untested estimate of the adaptive limit",
                state -> orNaN(state.estimatedLimit()));
        binding.gauge("loadline.inflight", "Requests running under the limit", GateSnapshot::inFlight);
        binding.gauge("loadline.queue.size", "Requests waiting", GateSnapshot::waiting);
        binding.gauge("loadline.streams.open", "Open streams", GateSnapshot::openStreams);
        binding.gauge("loadline.quota.keys", "Quota buckets held", state -> (double) state.quotaKeys());
        binding.gauge(
                "loadline.quota.shared",
                "1 while quotas are shared, 0 while Redis is out of reach; NaN without Redis",
                state -> state.fleet()
                        .map(fleet -> fleet.reachable() ? 1.0 : 0.0)
                        .orElse(Double.NaN));
        binding.gauge(
                "loadline.quota.instances",
                "Instances that share the quotas",
                state -> state.fleet().map(Fleet.State::instances).orElse(1));
        for (Mode mode : Mode.values()) {
            binding.keep(Gauge.builder("loadline.mode", () -> gate.mode() == mode ? 1 : 0)
                    .description("1 for the mode in force")
                    .tags(tags.and("mode", Labels.of(mode)))
                    .register(registry));
        }
        binding.meters.add(FunctionCounter.builder("loadline.headers.ignored", gate, it ->
                        (double) it.snapshot().ignoredHeaders())
                .description("Priority, attempt and timeout headers that were malformed or untrusted")
                .tags(tags)
                .register(registry));
        bindings.add(binding);
        gate.addListener(binding);
    }

    @Override
    public void close() {
        for (Binding binding : bindings) {
            gate.removeListener(binding);
            binding.meters.forEach(binding.registry::remove);
        }
        bindings.clear();
    }

    private static double orNaN(OptionalInt value) {
        return value.isPresent() ? value.getAsInt() : Double.NaN;
    }

    private record Series(Mode mode, String route, Priority priority, Enum<?> result) {}

    private final class Binding implements GateListener {
        private final MeterRegistry registry;
        private final Set<Meter> meters = ConcurrentHashMap.newKeySet();
        private final Labels routes = new Labels();
        private final Map<Series, Counter> counters = new ConcurrentHashMap<>();
        private final Map<Priority, Timer> waits = new ConcurrentHashMap<>();

        Binding(MeterRegistry registry) {
            this.registry = registry;
        }

        void gauge(String name, String description, ToDoubleFunction<GateSnapshot> value) {
            meters.add(Gauge.builder(name, () -> value.applyAsDouble(gate.snapshot()))
                    .description(description)
                    .tags(tags)
                    .register(registry));
        }

        @Override
        public void onAdmitted(RequestContext request, long waitedNanos) {
            waits.computeIfAbsent(
                            request.priority(),
                            priority -> keep(Timer.builder("loadline.queue.wait")
                                    .description("How long admitted requests waited")
                                    .tags(tags.and("priority", priority.label()))
                                    .register(registry)))
                    .record(waitedNanos, TimeUnit.NANOSECONDS);
        }

        @Override
        public void onRejected(RequestContext request, Rejection rejection) {
            count("loadline.requests.rejected", request, "reason", rejection.reason());
        }

        @Override
        public void onCompleted(RequestContext request, Outcome outcome) {
            count("loadline.requests.completed", request, "outcome", outcome);
        }

        private void count(String name, RequestContext request, String tag, Enum<?> result) {
            counters.computeIfAbsent(
                            new Series(gate.mode(), routes.of(request.route()), request.priority(), result),
                            series -> keep(Counter.builder(name)
                                    .tags(tags.and(
                                            "mode",
                                            Labels.of(series.mode()),
                                            "route",
                                            series.route(),
                                            "priority",
                                            series.priority().label(),
                                            tag,
                                            Labels.of(result)))
                                    .register(registry)))
                    .increment();
        }

        private <M extends Meter> M keep(M meter) {
            meters.add(meter);
            return meter;
        }
    }
}
