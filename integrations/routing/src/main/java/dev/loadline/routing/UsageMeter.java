package dev.loadline.routing;

import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;

/** Counts a server's load under one table. Any thread may record; one reads. */
final class UsageMeter {
    /** The counts are halved once they are plenty or old, so that light traffic is measured over longer. */
    private static final int PLENTY = 1000;

    private static final long OLD_NANOS = TimeUnit.MINUTES.toNanos(1);

    final Table table;
    private final AtomicLongArray costs;
    private final LongAdder requests = new LongAdder();
    private long sinceNanos;

    UsageMeter(Table table, long nowNanos) {
        this.table = table;
        this.costs = new AtomicLongArray(table.size());
        this.sinceNanos = nowNanos;
    }

    void record(long hash, long cost) {
        costs.addAndGet(table.sliceOf(hash), cost);
        requests.increment();
    }

    Usage read(long nowNanos) {
        Usage usage = new Usage(nowNanos - sinceNanos, requests.sum(), new TreeMap<>());
        for (int slice = 0; slice < costs.length(); slice++) {
            if (costs.get(slice) > 0) {
                usage.costs().put(slice, costs.get(slice));
            }
        }
        if (usage.requests() > PLENTY || usage.nanos() > OLD_NANOS) {
            sinceNanos += usage.nanos() / 2;
            requests.add(-usage.requests() / 2);
            usage.costs().forEach((slice, cost) -> costs.addAndGet(slice, -(cost + 1) / 2));
        }
        return usage;
    }
}
