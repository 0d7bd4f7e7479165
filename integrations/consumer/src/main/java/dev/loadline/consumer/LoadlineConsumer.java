package dev.loadline.consumer;

import dev.loadline.core.internal.Faults;
import org.jspecify.annotations.Nullable;

/**
 * Takes from a broker only as much as the handler can do. A message is acknowledged once it is done, or safely in the
 * dead-letter topic. Thread-safe.
 *
 * <pre>{@code
 * LoadlineConsumer consumer = LoadlineConsumer.from(KafkaSource.of(properties, "orders"))
 *         .handler(message -> ship(message.text()))
 *         .start();
 * }</pre>
 */
public final class LoadlineConsumer implements AutoCloseable {
    private static final long PAUSE_AFTER_FAULT_MILLIS = 1000;
    private static final int MOST_FAULTS_IN_REPLAY = 3;

    private final WorkerThreads workers;
    private final Dispatcher dispatcher;
    private final Faults faults;
    private final Thread poller;
    private int faultsInARow;
    private volatile @Nullable Exception fatal;

    LoadlineConsumer(ConsumerBuilder settings, boolean replay) {
        String name = settings.source.name();
        this.workers = new WorkerThreads(name, settings);
        this.dispatcher = new Dispatcher(name, settings, replay, workers);
        this.faults = new Faults(LoadlineConsumer.class, "The broker's client of " + name);
        Source.Subscription subscription = settings.source.open(dispatcher);
        this.poller = new Thread(() -> run(subscription), "loadline-consumer-" + name);
        poller.setDaemon(false);
        poller.start();
    }

    public static ConsumerBuilder from(Source source) {
        return new ConsumerBuilder(source);
    }

    /** For the status view: {@code view.show("consumers", () -> List.of(consumer.audit()))}. */
    public Audit audit() {
        return dispatcher.audit();
    }

    private void run(Source.Subscription subscription) {
        try {
            long tickedAtNanos = System.nanoTime();
            while (!dispatcher.isStopping() && (poll(subscription) || audit().pending() > 0)) {
                if (System.nanoTime() - tickedAtNanos >= Source.Intake.PATIENCE.toNanos()) {
                    tickedAtNanos = System.nanoTime();
                    dispatcher.tick(faultsInARow > 1);
                }
            }
        } catch (InterruptedException e) {
            faults.report(e);
        } finally {
            leave(subscription);
        }
    }

    private boolean poll(Source.Subscription subscription) throws InterruptedException {
        try {
            boolean more = subscription.poll();
            faultsInARow = 0;
            return more;
        } catch (InterruptedException e) {
            throw e;
        } catch (Exception e) {
            faults.report(e);
            if (++faultsInARow == MOST_FAULTS_IN_REPLAY && dispatcher.isReplay()) {
                fatal = e;
                dispatcher.stop();
                return false;
            }
            Thread.sleep(PAUSE_AFTER_FAULT_MILLIS);
            return true;
        }
    }

    private void leave(Source.Subscription subscription) {
        dispatcher.stop();
        dispatcher.handBack(receipt -> true);
        try {
            subscription.close();
        } catch (Exception e) {
            faults.report(e);
        } finally {
            workers.close();
            dispatcher.onClosed();
        }
    }

    Audit awaitReplay() throws InterruptedException {
        poller.join();
        if (fatal != null) {
            throw new IllegalStateException("The replay stopped at " + audit(), fatal);
        }
        return audit();
    }

    /**
     * Starts nothing more, gives running messages 30 seconds to end, acknowledges what is done and leaves the group.
     * Called from a handler, it returns without waiting for that.
     */
    @Override
    public void close() {
        dispatcher.stop();
        try {
            if (!workers.isHandlerThread()) {
                poller.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
