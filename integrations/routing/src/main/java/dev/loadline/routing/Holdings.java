package dev.loadline.routing;

import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** What one server has under one table, and since when it has had each part without a break. Immutable. */
final class Holdings {
    static final Holdings NONE = new Holdings(Table.EMPTY, 0, new long[1]);

    final Table table;

    /** Counts this server's holdings. */
    final long number;

    final KeyRanges ranges;

    /** By slice, the number of the holdings with which it came; zero if it is not held. */
    private final long[] heldSince;

    private Holdings(Table table, long number, long[] heldSince) {
        this.table = table;
        this.number = number;
        this.heldSince = heldSince;
        this.ranges = KeyRanges.of(table, IntStream.range(0, table.size()).filter(slice -> heldSince[slice] > 0));
    }

    Holdings next(Table next, IntPredicate held) {
        long[] since = new long[next.size()];
        Arrays.setAll(since, slice -> !held.test(slice) ? 0 : heldSince(next.first(slice), next.last(slice)));
        return new Holdings(next, number + 1, since);
    }

    private long heldSince(long first, long last) {
        return ranges.covers(first, last)
                ? Arrays.stream(heldSince, table.sliceOf(first), table.sliceOf(last) + 1)
                        .max()
                        .orElseThrow()
                : number + 1;
    }

    boolean hasHeld(long hash, long sinceNumber) {
        long since = heldSince[table.sliceOf(hash)];
        return since > 0 && since <= sinceNumber;
    }
}
