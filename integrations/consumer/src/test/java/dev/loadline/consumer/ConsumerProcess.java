package dev.loadline.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.testkit.Programs;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;

/** A consumer that pushes to an endpoint from a JVM of its own, so that it can be killed and its heap measured. */
public final class ConsumerProcess implements AutoCloseable {
    private final Process process;
    private final BufferedReader answers;

    ConsumerProcess(Broker broker, String topic, URI endpoint, int bufferRecords) throws IOException {
        process = Programs.java(
                        ConsumerProcess.class,
                        broker.client().getClass().getName(),
                        broker.address(),
                        topic,
                        endpoint.toString(),
                        "" + bufferRecords)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        answers = process.inputReader(UTF_8);
    }

    /** Answers each byte of input with its live heap, and closes when the input does. */
    public static void main(String[] arguments) throws Exception {
        Broker.Client client = Class.forName(arguments[0])
                .asSubclass(Broker.Client.class)
                .getConstructor()
                .newInstance();
        try (LoadlineConsumer consumer = LoadlineConsumer.from(client.source(arguments[1], arguments[2]))
                .handler(HttpPush.to(URI.create(arguments[3])))
                .buffer(Integer.parseInt(arguments[4]), 32 << 20)
                .start()) {
            while (System.in.read() >= 0) {
                System.gc();
                System.out.println(
                        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
            }
        }
        System.exit(0);
    }

    long liveHeapBytes() throws IOException {
        process.getOutputStream().write(0);
        process.getOutputStream().flush();
        return Long.parseLong(answers.readLine());
    }

    void stopGracefully() throws IOException {
        process.getOutputStream().close();
        assertThat(process.onExit().join().exitValue()).isZero();
    }

    /** Kills it. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
