package dev.loadline.pulsar;

import dev.loadline.consumer.Comparison;

public final class PulsarBenchmark {
    private PulsarBenchmark() {}

    public static void main(String[] arguments) throws Exception {
        try (PulsarBroker broker = new PulsarBroker()) {
            Comparison comparison = new Comparison(broker);
            comparison.capacity();
            comparison.oneSlowConsumer();
            comparison.heap();
            comparison.overhead();
        }
        System.exit(0);
    }
}
