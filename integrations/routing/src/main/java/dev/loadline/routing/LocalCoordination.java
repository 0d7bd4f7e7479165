package dev.loadline.routing;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Coordination in memory. The oldest member is the assigner. */
final class LocalCoordination extends Coordination {
    private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
    private final ConcurrentNavigableMap<Long, byte[]> members = new ConcurrentSkipListMap<>();
    private final AtomicLong incarnations = new AtomicLong();
    private final AtomicReference<@Nullable Stamped> table = new AtomicReference<>();
    private volatile byte @Nullable [] progress;

    LocalCoordination() {
        super(Duration.ofMillis(100), Duration.ZERO);
    }

    private void tell() {
        watchers.forEach(Runnable::run);
    }

    @Override
    Feed watch(Node node, Runnable onChange) {
        watchers.add(onChange);
        return new Feed() {
            @Override
            public byte @Nullable [] bytes() {
                Stamped stored = table.get();
                return node == Node.PROGRESS ? progress : stored == null ? null : stored.bytes();
            }

            @Override
            public void close() {
                watchers.remove(onChange);
            }
        };
    }

    /** The shard's feeds hear of members too. */
    @Override
    Seat seat(Runnable onChange) {
        long incarnation = incarnations.incrementAndGet();
        return new Seat() {
            @Override
            public long join(byte[] report) {
                report(report);
                return incarnation;
            }

            @Override
            public boolean report(byte[] report) {
                members.put(incarnation, report);
                tell();
                return true;
            }

            @Override
            public boolean isAssigner() {
                return members.headMap(incarnation).isEmpty();
            }

            @Override
            public List<Stamped> members() {
                return members.entrySet().stream()
                        .map(member -> new Stamped(member.getValue(), member.getKey()))
                        .toList();
            }

            @Override
            public @Nullable Stamped readTable() {
                return table.get();
            }

            @Override
            public @Nullable Stamped writeTable(byte[] bytes, @Nullable Stamped before) {
                Stamped next = new Stamped(bytes, 0);
                boolean written = table.compareAndSet(before, next);
                tell();
                return written ? next : null;
            }

            @Override
            public void writeProgress(byte[] bytes) {
                progress = bytes;
                tell();
            }

            @Override
            public void close() {
                members.remove(incarnation);
                tell();
            }
        };
    }
}
