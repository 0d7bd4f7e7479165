package dev.loadline.consumer;

import java.io.Closeable;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;

/** A real broker in this JVM, on the loopback address. Each topic's group or subscription has the topic's name. */
public interface Broker extends Closeable {
    /** Has a constructor without arguments, so that another process can make one. */
    interface Client {
        Source source(String address, String topic) throws Exception;
    }

    Client client();

    String address();

    default Source source(String topic) throws Exception {
        return client().source(address(), topic);
    }

    void create(String topic, int partitions) throws Exception;

    /** Each has the header {@code number}. A null key or value stays null. */
    void publish(String topic, int count, IntFunction<String> key, IntFunction<String> value) throws Exception;

    long unacknowledged(String topic) throws Exception;

    /** The headers of what is in the dead-letter topic. */
    List<Map<String, String>> deadLetters(String topic) throws Exception;

    /** The client's own loop, one message at a time, for as long as the handler returns true. */
    void pollPlainly(String topic, BooleanSupplier handler) throws Exception;
}
