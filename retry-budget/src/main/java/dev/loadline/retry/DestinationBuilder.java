package dev.loadline.retry;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.loadline.core.internal.Checks;
import dev.loadline.core.internal.Durations;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One destination's settings. */
public final class DestinationBuilder {
    private static final int MOST_ATTEMPTS = 10;
    private static final double STANDARD_QUANTILE = 0.97;

    List<HostPattern> hosts = List.of();

    @Nullable
    CircuitBreaker ownBreaker;

    @Nullable
    Replicas replicas;

    private final String key;
    private @Nullable Duration timeout;
    private @Nullable Integer attempts;
    private @Nullable Double hedgeQuantile;
    private @Nullable Boolean breaker;
    private @Nullable Boolean limit;

    DestinationBuilder(String name) {
        this.key = "clients." + name;
    }

    DestinationBuilder(DestinationBuilder from) {
        key = from.key;
        hosts = from.hosts;
        ownBreaker = from.ownBreaker;
        timeout = from.timeout;
        attempts = from.attempts;
        hedgeQuantile = from.hedgeQuantile;
        breaker = from.breaker;
        limit = from.limit;
        replicas = from.replicas;
    }

    /** The hosts that the HTTP wrappers take for this destination. They share its budget and its breaker. */
    public DestinationBuilder hosts(String... patterns) {
        hosts = HostPattern.parse(key + ".hosts", patterns);
        return this;
    }

    /** The longest that a call may take, with all its attempts and its body. */
    public DestinationBuilder timeout(Duration timeout) {
        this.timeout = Checks.positive(key + ".timeout", timeout);
        return this;
    }

    /** The most attempts for one call, the first and any hedge included. */
    public DestinationBuilder attempts(int attempts) {
        Checks.require(
                attempts >= 1 && attempts <= MOST_ATTEMPTS,
                key + ".attempts must be from 1 to " + MOST_ATTEMPTS + ", got " + attempts);
        this.attempts = attempts;
        return this;
    }

    /** Sends a second attempt beside a repeatable call that is slower than 97% of recent ones. */
    public DestinationBuilder hedge(boolean hedge) {
        hedgeQuantile = hedge ? STANDARD_QUANTILE : 0;
        return this;
    }

    public DestinationBuilder hedgeAt(double quantile) {
        Checks.require(
                quantile >= 0.5 && quantile < 1,
                key + ".hedge must be at a quantile from 0.5 (p50) to below 1, got " + quantile);
        hedgeQuantile = quantile;
        return this;
    }

    public DestinationBuilder breaker(boolean on) {
        breaker = on;
        ownBreaker = null;
        return this;
    }

    /** Uses your instance, with its own thresholds. An error status reaches it as an {@link IOException}. */
    public DestinationBuilder breaker(CircuitBreaker instance) {
        breaker = true;
        ownBreaker = requireNonNull(instance);
        return this;
    }

    /** Puts the gate's adaptive limit and priority queue in front of the destination. */
    public DestinationBuilder adaptiveLimit(boolean on) {
        limit = on;
        return this;
    }

    /**
     * Sends each attempt to a server of the chooser's, for {@link Destination#callOn} and {@link LoadlineHttpClient}.
     * Its breakers, one for each server, take the place of the destination's.
     */
    public DestinationBuilder replicas(Replicas chooser) {
        replicas = requireNonNull(chooser);
        return this;
    }

    Policy over(Policy base) {
        return new Policy(
                timeout == null ? base.timeoutNanos() : Durations.clampedNanos(timeout),
                timeout != null || base.capsDeadlines(),
                requireNonNullElse(attempts, base.attempts()),
                requireNonNullElse(hedgeQuantile, base.hedgeQuantile()),
                requireNonNullElse(breaker, base.breaker() && replicas == null),
                ownBreaker,
                requireNonNullElse(limit, base.limit()),
                replicas,
                base.enforcing());
    }
}
