package dev.loadline.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;

/** A topic in memory. */
final class ListSource implements Source {
    final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
    final Map<String, Map<String, String>> deadLetters = new ConcurrentHashMap<>();
    private final Queue<Message> messages;
    RuntimeException fault;

    ListSource(List<Message> messages) {
        this.messages = new ConcurrentLinkedQueue<>(messages);
    }

    static Message message(int id, String key, Instant published) {
        return new Message(
                "orders",
                "" + id,
                key == null ? null : key.getBytes(UTF_8),
                "value".getBytes(UTF_8),
                Map.of(),
                published,
                "");
    }

    static ListSource of(int count) {
        return new ListSource(IntStream.range(0, count)
                .mapToObj(id -> message(id, null, Instant.EPOCH))
                .toList());
    }

    @Override
    public String name() {
        return "list";
    }

    @Override
    public List<String> topics() {
        return List.of("list");
    }

    @Override
    public String deadLetterTopic() {
        return "dead";
    }

    @Override
    public Subscription open(Intake intake) {
        return new Subscription() {
            @Override
            public boolean poll() throws InterruptedException {
                if (fault != null) {
                    throw fault;
                }
                intake.awaitRoom();
                while (intake.hasRoom() && !messages.isEmpty()) {
                    Message message = messages.remove();
                    intake.add(message, new Receipt() {
                        @Override
                        public void acknowledge() {
                            acknowledged.add(message.id());
                        }

                        @Override
                        public CompletionStage<?> deadLetter(Map<String, String> headers) {
                            return CompletableFuture.completedFuture(deadLetters.put(message.id(), headers));
                        }
                    });
                }
                Thread.sleep(messages.isEmpty() ? 5 : 0);
                return !messages.isEmpty() || !intake.isReplay();
            }

            @Override
            public void close() {}
        };
    }
}
