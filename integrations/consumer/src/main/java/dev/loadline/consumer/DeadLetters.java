package dev.loadline.consumer;

import dev.loadline.core.internal.Causes;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The headers that a message gets in the dead-letter topic. A later release must go on reading them. */
final class DeadLetters {
    static final String TOPIC = "Loadline-Topic";
    static final String ID = "Loadline-Id";

    private static final String PUBLISHED = "Loadline-Published";
    private static final String CAUSE = "Loadline-Cause";
    private static final String ERROR = "Loadline-Error";
    private static final String FAILURES = "Loadline-Failures";
    private static final Set<String> OURS = Set.of(TOPIC, ID, PUBLISHED, CAUSE, ERROR, FAILURES);
    private static final int LONGEST_ERROR = 500;

    private DeadLetters() {}

    /** @param failure null for a stale message */
    static Map<String, String> headers(Message message, int failures, @Nullable Throwable failure) {
        String error = failure == null
                ? ""
                : failure + (failure.getCause() == null ? "" : "; caused by " + Causes.root(failure));
        return Map.of(
                TOPIC, message.topic(),
                ID, message.id(),
                PUBLISHED, Long.toString(message.published().toEpochMilli()),
                CAUSE, failure == null ? "stale" : "poison",
                ERROR, error.substring(0, Math.min(error.length(), LONGEST_ERROR)),
                FAILURES, Integer.toString(failures));
    }

    /** The message as it was first delivered. One that somebody else put in the topic stays as it is. */
    static Message restore(Message letter) {
        Map<String, String> headers = new LinkedHashMap<>(letter.headers());
        String published = headers.getOrDefault(PUBLISHED, "");
        headers.keySet().removeAll(OURS);
        return new Message(
                letter.headers().getOrDefault(TOPIC, letter.topic()),
                letter.headers().getOrDefault(ID, letter.id()),
                letter.key(),
                letter.value(),
                headers,
                published.matches("-?\\d{1,18}") ? Instant.ofEpochMilli(Long.parseLong(published)) : letter.published(),
                letter.original());
    }
}
