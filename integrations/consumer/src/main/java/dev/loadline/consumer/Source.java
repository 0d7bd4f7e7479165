package dev.loadline.consumer;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Predicate;

/** A broker's side of a consumer. An adapter implements this and translates; every decision is the {@link Intake}'s. */
public interface Source {
    /** The group or subscription. It names the consumer in logs and meters. */
    String name();

    List<String> topics();

    String deadLetterTopic();

    /** Subscribes, or throws if the settings are bad. */
    Subscription open(Intake intake);

    /** Used by one thread at a time. */
    interface Subscription {
        /**
         * Gives the intake what it has room for, and keeps the connection alive. It is called in a loop, also after it
         * has thrown, and should take about {@link Intake#PATIENCE} at most.
         *
         * @return false once a replay has fetched everything
         */
        boolean poll() throws Exception;

        /** Sends the last acknowledgements, and leaves. */
        void close() throws Exception;
    }

    /** Settles one message with the broker. Its methods are called on other threads than the subscription's. */
    interface Receipt {
        /** Must not block. */
        void acknowledge();

        /** Copies the message to the dead-letter topic, with these headers in place of any of the same name. May block. */
        CompletionStage<?> deadLetter(Map<String, String> headers) throws Exception;
    }

    /** The engine, as a subscription sees it. */
    interface Intake {
        Duration PATIENCE = Duration.ofMillis(100);

        boolean isOrdered();

        /** If so, read the dead-letter topic, up to where it ends now. */
        boolean isReplay();

        int bufferRecords();

        boolean hasRoom();

        /** Returns when it is worth fetching again, or after {@link #PATIENCE}. */
        void awaitRoom() throws InterruptedException;

        void add(Message message, Receipt receipt);

        /** Drops the messages that wait, and gives the running ones time to end. None is acknowledged after this returns. */
        void handBack(Predicate<Receipt> which);
    }
}
