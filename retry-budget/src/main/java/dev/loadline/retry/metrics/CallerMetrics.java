package dev.loadline.retry.metrics;

import dev.loadline.core.internal.Labels;
import dev.loadline.retry.Caller;
import dev.loadline.retry.CallerListener;
import dev.loadline.retry.Destination;
import io.github.resilience4j.circuitbreaker.CircuitBreaker.State;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;

/** Publishes a caller's meters: {@code new CallerMetrics(caller).bindTo(registry)}. Closing removes them again. */
public final class CallerMetrics implements MeterBinder, AutoCloseable {

    private final Caller caller;
    private final List<Binding> bindings = new CopyOnWriteArrayList<>();

    public CallerMetrics(Caller caller) {
        this.caller = caller;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        Binding binding = new Binding(registry);
        bindings.add(binding);
        caller.addListener(binding);
    }

    @Override
    public void close() {
        for (Binding binding : bindings) {
            caller.removeListener(binding);
            binding.meters.forEach(binding.registry::remove);
        }
        bindings.clear();
    }

    private record Series(String destination, CallerListener.Kind kind, CallerListener.Result result) {}

    private final class Binding implements CallerListener {
        private final MeterRegistry registry;
        private final Set<Meter> meters = ConcurrentHashMap.newKeySet();
        private final Labels destinations = new Labels(this::addGauges);
        private final Map<Series, Timer> attempts = new ConcurrentHashMap<>();

        Binding(MeterRegistry registry) {
            this.registry = registry;
        }

        @Override
        public void onAttempt(String destination, Kind kind, Result result, long nanos) {
            attempts.computeIfAbsent(
                            new Series(destinations.of(destination), kind, result),
                            series -> keep(registry.timer(
                                    "loadline.client.attempts",
                                    "destination",
                                    series.destination(),
                                    "kind",
                                    Labels.of(kind),
                                    "result",
                                    Labels.of(result))))
                    .record(nanos, TimeUnit.NANOSECONDS);
        }

        @Override
        public void onBudgetSpent(String destination) {
            keep(registry.counter("loadline.client.budget.denied", "destination", destinations.of(destination)))
                    .increment();
        }

        private void addGauges(String destination) {
            gauge(
                    "loadline.client.breaker.open",
                    destination,
                    state -> state.breaker() == State.OPEN || state.breaker() == State.FORCED_OPEN
                            ? 1
                            : state.breaker() == State.HALF_OPEN ? 0.5 : 0);
            gauge("loadline.client.budget", destination, Destination.Snapshot::budget);
            gauge(
                    "loadline.client.limit",
                    destination,
                    state -> state.limit().isPresent() ? state.limit().getAsInt() : Double.NaN);
        }

        private void gauge(String name, String destination, ToDoubleFunction<Destination.Snapshot> value) {
            keep(Gauge.builder(
                            name,
                            () -> value.applyAsDouble(caller.to(destination).snapshot()))
                    .tag("destination", destination)
                    .register(registry));
        }

        private <M extends Meter> M keep(M meter) {
            meters.add(meter);
            return meter;
        }
    }
}
