package dev.loadline.shedding;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.loadline.core.Guard;
import dev.loadline.core.Rate;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Checks;
import dev.loadline.core.internal.Settings;
import dev.loadline.limiter.Experience;
import dev.loadline.limiter.Limit;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The typed form of the settings, and the place where code plugs in. Everything is optional, and a later call replaces
 * an earlier one. Bad values throw {@link IllegalArgumentException}, here or in {@link #build()}.
 */
public final class GateBuilder {
    Mode mode = Mode.ENFORCE;

    @Nullable
    Integer queueSize;

    @Nullable
    Duration queueMaxWait;

    @Nullable
    Duration defaultDeadline;

    @Nullable
    Duration maxDeadline;

    final Map<String, RouteBuilder> routes = new LinkedHashMap<>();
    int maxOpenStreams = 10_000;
    QuotaKey quotaKey = QuotaKey.ADDRESS;

    @Nullable
    Rate perKeyQuota;

    @Nullable
    Rate totalQuota;

    int maxQuotaKeys = 100_000;

    @Nullable
    FleetAddress fleet;

    @Nullable
    AddressRanges proxies;

    String forwardingHeader = "X-Forwarded-For";
    AddressRanges callers = AddressRanges.NONE;
    int rejectStatus = 503;
    final List<Guard> guards = new ArrayList<>();
    final List<GateListener> listeners = new ArrayList<>();

    @Nullable
    Classifier classifier;

    RejectionWriter rejectionWriter = (rejection, standard) -> standard;
    Time time = Time.system();
    DoubleSupplier random = () -> ThreadLocalRandom.current().nextDouble();

    @Nullable
    Integer minLimit;

    @Nullable
    Integer maxLimit;

    @Nullable
    Integer fixedLimit;

    private @Nullable Supplier<Limit> algorithm;

    /** What the algorithm gave to the gate that owns this copy, so that it is kept through changes. */
    private @Nullable Limit ownLimit;

    GateBuilder() {}

    /** Copies all but the listeners, which a gate keeps for good. */
    GateBuilder(GateBuilder from) {
        mode = from.mode;
        queueSize = from.queueSize;
        queueMaxWait = from.queueMaxWait;
        defaultDeadline = from.defaultDeadline;
        maxDeadline = from.maxDeadline;
        maxOpenStreams = from.maxOpenStreams;
        quotaKey = from.quotaKey;
        perKeyQuota = from.perKeyQuota;
        totalQuota = from.totalQuota;
        maxQuotaKeys = from.maxQuotaKeys;
        fleet = from.fleet;
        proxies = from.proxies;
        forwardingHeader = from.forwardingHeader;
        callers = from.callers;
        rejectStatus = from.rejectStatus;
        classifier = from.classifier;
        rejectionWriter = from.rejectionWriter;
        time = from.time;
        random = from.random;
        minLimit = from.minLimit;
        maxLimit = from.maxLimit;
        fixedLimit = from.fixedLimit;
        algorithm = from.algorithm;
        ownLimit = from.ownLimit;
        guards.addAll(from.guards);
        from.routes.forEach((name, route) -> routes.put(name, new RouteBuilder(route)));
    }

    /** Every key that {@link #settings(Map)} knows. {@code NAME} stands for any name. */
    public static Set<String> keys() {
        return GateKeys.of(new GateBuilder()).keys();
    }

    /** Applies text settings. An unknown key or a bad value is an error that names the nearest valid spelling. */
    public GateBuilder settings(Map<String, String> settings) {
        GateKeys.of(this).apply(settings);
        return this;
    }

    public GateBuilder settings(Properties settings) {
        return settings(Settings.toMap(settings));
    }

    /** Applies the settings in a UTF-8 properties file. */
    public GateBuilder settings(Path file) {
        return settings(Settings.read(file));
    }

    public GateBuilder mode(Mode mode) {
        this.mode = requireNonNull(mode);
        return this;
    }

    public GateBuilder minLimit(int limit) {
        minLimit = Checks.atLeast("limit.min", 1, limit);
        return this;
    }

    public GateBuilder maxLimit(int limit) {
        maxLimit = Checks.atLeast("limit.max", 1, limit);
        return this;
    }

    public GateBuilder fixedLimit(int limit) {
        fixedLimit = Checks.atLeast("limit.fixed", 1, limit);
        return this;
    }

    /** Replaces the adaptive limit with one of your own. Each gate that is built gets its own from the supplier. */
    public GateBuilder limitAlgorithm(Supplier<Limit> algorithm) {
        this.algorithm = requireNonNull(algorithm);
        this.ownLimit = null;
        return this;
    }

    /** Fixes how many may wait. Zero means that nobody does. */
    public GateBuilder queueSize(int size) {
        queueSize = Checks.atLeast("queue.size", 0, size);
        return this;
    }

    public GateBuilder queueMaxWait(Duration wait) {
        queueMaxWait = wait.isZero() ? wait : Checks.positive("queue.max-wait", wait);
        return this;
    }

    /** The timeout of requests whose route has none. */
    public GateBuilder defaultDeadline(Duration timeout) {
        defaultDeadline = Checks.positive("deadline.default", timeout);
        return this;
    }

    /** The longest timeout that any request gets. */
    public GateBuilder maxDeadline(Duration timeout) {
        maxDeadline = Checks.positive("deadline.max", timeout);
        return this;
    }

    /** Defines a route, or changes the one of that name. */
    public GateBuilder route(String name, Consumer<RouteBuilder> settings) {
        settings.accept(routes.computeIfAbsent(name, RouteBuilder::new));
        return this;
    }

    public GateBuilder maxOpenStreams(int streams) {
        maxOpenStreams = Checks.atLeast("streams.max-open", 0, streams);
        return this;
    }

    public GateBuilder quotaKey(QuotaKey key) {
        quotaKey = requireNonNull(key);
        return this;
    }

    public GateBuilder perKeyQuota(Rate rate) {
        perKeyQuota = requireNonNull(rate);
        return this;
    }

    public GateBuilder totalQuota(Rate rate) {
        totalQuota = requireNonNull(rate);
        return this;
    }

    public GateBuilder maxQuotaKeys(int keys) {
        maxQuotaKeys = Checks.atLeast("quota.max-keys", 1, keys);
        return this;
    }

    /** Shares the quotas with all instances that have this address, such as {@code redis://host}. Needs {@code loadline-redis}. */
    public GateBuilder redis(String address) {
        fleet = FleetAddress.of(address);
        return this;
    }

    /** The addresses or CIDR ranges whose forwarding header is believed. No arguments says that there is no proxy. */
    public GateBuilder trustProxies(String... ranges) {
        proxies = new AddressRanges("trust.proxies", ranges);
        return this;
    }

    /** The one header in which trusted proxies name the client. */
    public GateBuilder trustHeader(String name) {
        forwardingHeader = Checks.token("trust.header", name);
        return this;
    }

    /** The clients, as addresses or CIDR ranges, that may raise their priority and set deadlines. */
    public GateBuilder trustCallers(String... ranges) {
        callers = new AddressRanges("trust.callers", ranges);
        return this;
    }

    /** 503 or 429: the status for overload. Quotas always answer 429. */
    public GateBuilder rejectStatus(int status) {
        Checks.require(status == 503 || status == 429, "reject.status must be 503 or 429, got " + status);
        rejectStatus = status;
        return this;
    }

    /** Adds a guard. Guards run in the order in which they were added. */
    public GateBuilder guard(Guard guard) {
        guards.add(requireNonNull(guard));
        return this;
    }

    /** Adds a listener. */
    public GateBuilder listener(GateListener listener) {
        listeners.add(requireNonNull(listener));
        return this;
    }

    public GateBuilder classifier(Classifier classifier) {
        this.classifier = requireNonNull(classifier);
        return this;
    }

    public GateBuilder rejectionWriter(RejectionWriter writer) {
        rejectionWriter = requireNonNull(writer);
        return this;
    }

    /** For tests: the clock, and the source of jitter, which is then called from every thread that uses the gate. */
    public GateBuilder time(Time time, RandomGenerator random) {
        this.time = requireNonNull(time);
        this.random = random::nextDouble;
        return this;
    }

    public Gate build() {
        return new Gate(this);
    }

    /** Checks the limit's settings. In observe mode no experiment is possible, so the adaptive limit gives way to an estimate. */
    Supplier<Limit> limit(Experience experience, IntConsumer estimates) {
        boolean bounded = minLimit != null || maxLimit != null;
        Checks.require(
                algorithm == null || (!bounded && fixedLimit == null),
                "a limit algorithm of your own excludes limit.min, limit.max and limit.fixed");
        Checks.require(
                fixedLimit == null || !bounded,
                "limit.fixed=" + fixedLimit + " excludes limit.min and limit.max, which bound the adaptive limit");
        int min = requireNonNullElse(minLimit, 1);
        int max = requireNonNullElse(maxLimit, Limit.NONE);
        Checks.require(min <= max, "limit.min=" + min + " must not be above limit.max=" + max);
        if (algorithm != null && ownLimit == null) {
            ownLimit = algorithm.get();
        }
        Limit given =
                mode == Mode.OFF ? Limit.fixed(Limit.NONE) : fixedLimit != null ? Limit.fixed(fixedLimit) : ownLimit;
        if (given != null) {
            return () -> given;
        }
        return mode == Mode.OBSERVE
                ? () -> experience.estimating(min, max, estimates)
                : () -> experience.adaptive(min, max);
    }
}
