package dev.loadline.consumer.metrics;

import dev.loadline.consumer.Audit;
import dev.loadline.consumer.LoadlineConsumer;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToLongFunction;

/** Publishes a consumer's audit: {@code new ConsumerMetrics(consumer).bindTo(registry)}. Closing removes the meters again. */
public final class ConsumerMetrics implements MeterBinder, AutoCloseable {
    private final LoadlineConsumer consumer;
    private final Tags tags;
    private final List<Runnable> removals = new CopyOnWriteArrayList<>();

    public ConsumerMetrics(LoadlineConsumer consumer) {
        this(consumer, consumer.audit().name());
    }

    /** The name tells several consumers of one group in one registry apart. */
    public ConsumerMetrics(LoadlineConsumer consumer, String name) {
        this.consumer = consumer;
        this.tags = Tags.of("consumer", name);
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        counter(registry, "received", Tags.empty(), Audit::received);
        counter(registry, "settled", Tags.of("result", "done"), Audit::done);
        counter(registry, "settled", Tags.of("result", "dead_lettered"), Audit::deadLettered);
        counter(registry, "settled", Tags.of("result", "stale"), Audit::stale);
        counter(registry, "settled", Tags.of("result", "handed_back"), Audit::handedBack);
        counter(registry, "retries", Tags.empty(), Audit::retries);
        gauge(registry, "pending", Audit::pending);
        gauge(registry, "pending.bytes", Audit::pendingBytes);
        gauge(registry, "running", Audit::running);
        gauge(registry, "failing", Audit::failing);
        gauge(registry, "limit", Audit::limit);
        gauge(registry, "paused", audit -> audit.state() == Audit.State.RUNNING ? 0 : 1);
    }

    private void counter(MeterRegistry registry, String name, Tags more, ToLongFunction<Audit> value) {
        keep(
                registry,
                FunctionCounter.builder(
                                "loadline.consumer." + name, consumer, it -> (double) value.applyAsLong(it.audit()))
                        .tags(tags.and(more))
                        .register(registry));
    }

    private void gauge(MeterRegistry registry, String name, ToLongFunction<Audit> value) {
        keep(
                registry,
                Gauge.builder("loadline.consumer." + name, () -> value.applyAsLong(consumer.audit()))
                        .tags(tags)
                        .register(registry));
    }

    private void keep(MeterRegistry registry, Meter meter) {
        removals.add(() -> registry.remove(meter));
    }

    @Override
    public void close() {
        removals.forEach(Runnable::run);
        removals.clear();
    }
}
