package dev.loadline.retry;

import dev.loadline.core.Headers;
import dev.loadline.core.internal.Checks;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** When a call may be made again. */
public enum Repeat {
    /** Its body can be sent only once. */
    NEVER,
    /** Only if it is known not to have run. */
    IF_NOT_RUN,
    /** Running twice does no harm, so it may be retried. Two at once would share something, so it is not hedged. */
    IN_TURN,
    /** It may be retried and hedged. */
    FREELY;

    private static final Set<String> IDEMPOTENT = Set.of("GET", "HEAD", "OPTIONS", "TRACE", "PUT", "DELETE");

    /**
     * The rule for an HTTP request.
     *
     * @param marker the value of {@link Headers#REPEATABLE}
     * @param body the most that its body allows
     */
    public static Repeat of(String method, @Nullable String marker, Repeat body) {
        Checks.require(marker == null || marker.matches("(?i)true|false"), "Loadline-Repeatable must be true or false");
        boolean harmless = marker == null ? IDEMPOTENT.contains(method) : Boolean.parseBoolean(marker);
        return harmless || body == NEVER ? body : IF_NOT_RUN;
    }
}
