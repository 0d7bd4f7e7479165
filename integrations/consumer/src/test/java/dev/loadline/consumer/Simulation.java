package dev.loadline.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.testkit.VirtualTime;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** The dispatcher in virtual time, between a backlog and a downstream that a test describes. */
final class Simulation implements Workers {
    static final long MILLI = 1_000_000;

    final VirtualTime time = new VirtualTime();
    final Random random;
    final Dispatcher dispatcher;
    final Deque<Message> backlog = new ArrayDeque<>();
    final List<Message> handled = new ArrayList<>();
    final Set<String> acknowledged = new HashSet<>();
    final Map<String, Map<String, String>> deadLetters = new HashMap<>();

    /** Gets a message and how to end it. */
    BiConsumer<Message, Consumer<Throwable>> downstream;

    boolean deadLetterTopicDown;
    int calls;
    int mostPending;
    double latencyNanos;
    private int published;

    Simulation(long seed, Consumer<ConsumerBuilder> changes) {
        random = new Random(seed);
        ConsumerBuilder settings = LoadlineConsumer.from(new ListSource(List.of()));
        settings.time = time;
        settings.random = random::nextDouble;
        changes.accept(settings);
        dispatcher = new Dispatcher("test", settings, false, this);
        tick();
    }

    private void tick() {
        dispatcher.tick(false);
        fetch();
        time.schedule(Source.Intake.PATIENCE.toNanos(), this::tick);
    }

    /** Ids count up from zero. With no keys, messages have none. */
    void publish(int count, int keys) {
        for (int i = 0; i < count; i++, published++) {
            backlog.add(ListSource.message(
                    published, keys == 0 ? null : "k" + random.nextInt(keys), Instant.parse("2999-01-01T00:00:00Z")));
        }
    }

    static int number(Message message) {
        return Integer.parseInt(message.id());
    }

    /** Takes a steady time, and fails with what the rule gives. */
    void answerAfter(double millis, Function<Message, Throwable> rule) {
        downstream = (message, end) -> {
            Throwable failure = rule.apply(message);
            time.schedule((long) (millis * MILLI * (0.9 + 0.2 * random.nextDouble())), () -> end.accept(failure));
        };
    }

    void run(double seconds) {
        fetch();
        time.advance(Duration.ofNanos((long) (seconds * 1e9)));
    }

    private void fetch() {
        while (!backlog.isEmpty() && dispatcher.hasRoom()) {
            Message message = backlog.remove();
            dispatcher.add(message, new Source.Receipt() {
                @Override
                public void acknowledge() {
                    assertThat(acknowledged.add(message.id())).isTrue();
                }

                @Override
                public CompletionStage<?> deadLetter(Map<String, String> headers) {
                    throw new AssertionError();
                }
            });
        }
        Audit audit = dispatcher.audit();
        mostPending = Math.max(mostPending, audit.pending());
        if (audit.received()
                != audit.done() + audit.deadLettered() + audit.stale() + audit.handedBack() + audit.pending()) {
            throw new AssertionError("does not add up: " + audit);
        }
    }

    @Override
    public void handle(Job job, Consumer<Throwable> end) {
        calls++;
        long startNanos = time.nanos();
        downstream.accept(job.message, failure -> {
            if (failure == null) {
                handled.add(job.message);
                latencyNanos += (double) (time.nanos() - startNanos);
            }
            end.accept(failure);
            fetch();
        });
    }

    @Override
    public void deadLetter(Job job, Map<String, String> headers, Consumer<Throwable> end) {
        time.schedule(MILLI, () -> {
            if (!deadLetterTopicDown) {
                deadLetters.put(job.message.id(), headers);
            }
            end.accept(deadLetterTopicDown ? new IOException("no such topic") : null);
            fetch();
        });
    }
}
