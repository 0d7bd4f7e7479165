package dev.loadline.kafka;

import dev.loadline.consumer.Comparison;

public final class KafkaBenchmark {
    private KafkaBenchmark() {}

    public static void main(String[] arguments) throws Exception {
        try (KafkaBroker broker = new KafkaBroker()) {
            Comparison comparison = new Comparison(broker);
            comparison.capacity();
            comparison.heap();
            comparison.overhead();
        }
    }
}
