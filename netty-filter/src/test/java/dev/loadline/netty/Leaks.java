package dev.loadline.netty;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.ResourceLeakDetectorFactory;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails a test class after which a buffer has leaked. Netty by itself only logs that. */
final class Leaks implements AfterAllCallback {
    static final Queue<String> REPORTS = new ConcurrentLinkedQueue<>();

    static {
        ResourceLeakDetectorFactory.setResourceLeakDetectorFactory(new ResourceLeakDetectorFactory() {
            @Override
            @SuppressWarnings("deprecation") // The one abstract method.
            public <T> ResourceLeakDetector<T> newResourceLeakDetector(Class<T> type, int interval, long maxActive) {
                ResourceLeakDetector<T> detector = new ResourceLeakDetector<>(type, interval);
                detector.setLeakListener((resource, records) -> REPORTS.add(records));
                return detector;
            }
        });
    }

    /** Leaks a buffer on purpose and waits for its report, which proves that earlier leaks have been reported too. */
    @Override
    public void afterAll(ExtensionContext context) {
        assertThat(ResourceLeakDetector.getLevel()).isEqualTo(ResourceLeakDetector.Level.PARANOID);
        String canary = "canary of " + context.getUniqueId();
        ByteBufAllocator.DEFAULT.buffer().touch(canary);
        Awaitility.await().atMost(ofSeconds(60)).until(() -> {
            System.gc();
            ByteBufAllocator.DEFAULT.buffer().release();
            return REPORTS.removeIf(report -> report.contains(canary));
        });
        assertThat(REPORTS).isEmpty();
    }
}
