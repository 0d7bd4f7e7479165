package dev.loadline.redis;

import dev.loadline.core.Rate;
import dev.loadline.core.Time;
import dev.loadline.core.internal.Causes;
import dev.loadline.core.internal.DaemonThreads;
import dev.loadline.limiter.Fleet;
import dev.loadline.limiter.Tokens;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultClientResources;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps in touch with Redis, on a thread of its own, and knows whether it is. */
final class RedisFleet implements Fleet, Ledger {
    private static final Logger LOG = LoggerFactory.getLogger(RedisFleet.class);

    /** No request waits this long. It is how long instances spend on credit before they keep to their shares. */
    private static final Duration COMMAND_TIMEOUT = Duration.ofMillis(250);

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);
    private static final long BEAT_MILLIS = 1000;
    private static final long RETRY_MILLIS = 250;
    private static final long FLAPPING_RETRY_MILLIS = 5000;

    /** A flood of new keys must not queue so many commands that they time out. Debts wait for a key's next request. */
    private static final int MOST_CHARGES = 64;

    private final RedisURI uri;
    private final String name;
    private final Time time;
    private final String instance = UUID.randomUUID().toString();
    private final Semaphore charges = new Semaphore(MOST_CHARGES);
    private final BlockingQueue<Throwable> trouble = new ArrayBlockingQueue<>(1);
    private final Thread keeper = DaemonThreads.named("loadline-redis").newThread(this::keepInTouch);

    /** Null while Redis is out of reach. */
    private volatile @Nullable Session session;

    private volatile State state = new State(false, 1);
    private volatile boolean closed;

    private record Session(RedisConnection connection, Executor executor) {}

    RedisFleet(RedisURI uri, String name, Time time) {
        this.uri = RedisURI.builder(uri).withTimeout(CONNECT_TIMEOUT).build();
        this.name = name;
        this.time = time;
        keeper.start();
    }

    @Override
    public Tokens open(String id, Rate rate) {
        return new Lease(id, rate, this, time);
    }

    @Override
    public State state() {
        return state;
    }

    @Override
    public @Nullable CompletionStage<Long> charge(String id, Rate rate, long tokens) {
        Session now = session;
        if (now == null || !charges.tryAcquire()) {
            return null;
        }
        // Even encoding the command is kept off the request's thread.
        return CompletableFuture.completedFuture(now.connection())
                .thenComposeAsync(connection -> connection.charge(id, rate, tokens), now.executor())
                .whenComplete((nanos, failure) -> {
                    charges.release();
                    if (failure != null && now.equals(session)) {
                        trouble.offer(failure);
                    }
                });
    }

    private void keepInTouch() {
        ClientResources resources = DefaultClientResources.builder()
                .ioThreadPoolSize(2)
                .computationThreadPoolSize(2)
                .build();
        RedisClient client = RedisClient.create(resources, uri);
        client.setOptions(ClientOptions.builder()
                // Lettuce would keep a silent connection, and send stale commands over a new one.
                .autoReconnect(false)
                .socketOptions(
                        SocketOptions.builder().connectTimeout(CONNECT_TIMEOUT).build())
                .timeoutOptions(TimeoutOptions.enabled(COMMAND_TIMEOUT))
                .build());
        try {
            for (boolean first = true; !closed; first = false) {
                long sinceNanos = time.nanos();
                boolean connected = false;
                try (RedisConnection connection = new RedisConnection(client, name)) {
                    connected = true;
                    onLost(use(new Session(connection, resources.eventExecutorGroup())), first);
                } catch (RuntimeException e) {
                    onLost(e, first);
                }
                // A server that connects and then fails would otherwise fill the log.
                boolean flapping = connected && time.nanos() - sinceNanos < TimeUnit.MILLISECONDS.toNanos(BEAT_MILLIS);
                Thread.sleep(flapping ? FLAPPING_RETRY_MILLIS : RETRY_MILLIS);
            }
        } catch (InterruptedException e) {
            // Closed.
        } finally {
            session = null;
            state = new State(false, state.instances());
            Thread.interrupted();
            client.shutdown();
            resources.shutdown(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
        }
    }

    /** Checks in regularly, until something fails. Returns that. */
    private Throwable use(Session opened) throws InterruptedException {
        trouble.clear();
        long sinceNanos = time.nanos();
        Throwable failure = null;
        while (failure == null) {
            int instances = opened.connection().checkIn(instance);
            if (session == null) {
                LOG.info("Sharing quotas through Redis at {}:{}", uri.getHost(), uri.getPort());
                session = opened;
            }
            // After an outage the others need time to check in again.
            boolean settled = time.nanos() - sinceNanos > RedisConnection.MEMBERSHIP.toNanos();
            state = new State(true, settled ? instances : Math.max(instances, state.instances()));
            failure = trouble.poll(BEAT_MILLIS, TimeUnit.MILLISECONDS);
        }
        return failure;
    }

    private void onLost(Throwable failure, boolean first) {
        boolean news = first || session != null;
        session = null;
        state = new State(false, state.instances());
        if (news && !closed) {
            LOG.warn(
                    "Cannot use Redis at {}:{}. Until that changes, this instance keeps to 1/{} of each quota. {}",
                    uri.getHost(),
                    uri.getPort(),
                    state.instances(),
                    Causes.root(failure).toString());
        }
    }

    /** Waits for the threads to end, so that an undeployed application leaves none. */
    @Override
    public void close() {
        closed = true;
        keeper.interrupt();
        try {
            keeper.join(CONNECT_TIMEOUT.multipliedBy(2).toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
