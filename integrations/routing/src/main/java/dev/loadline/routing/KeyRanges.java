package dev.loadline.routing;

import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A part of the key space. Immutable. */
public final class KeyRanges {
    static final KeyRanges NONE = new KeyRanges(new TreeMap<>());

    /** From each range's first hash to its last. No two touch. */
    private final NavigableMap<Long, Long> ranges;

    private KeyRanges(NavigableMap<Long, Long> ranges) {
        this.ranges = ranges;
    }

    /** The slices must be in order. */
    static KeyRanges of(Table table, IntStream slices) {
        NavigableMap<Long, Long> ranges = new TreeMap<>();
        slices.forEach(slice -> {
            Map.Entry<Long, Long> before = ranges.lastEntry();
            ranges.put(
                    before != null && before.getValue() + 1 == table.first(slice)
                            ? before.getKey()
                            : table.first(slice),
                    table.last(slice));
        });
        return new KeyRanges(ranges);
    }

    public boolean contains(String key) {
        long hash = Keys.hash(key);
        return covers(hash, hash);
    }

    public boolean isEmpty() {
        return ranges.isEmpty();
    }

    /** From 0 to 1. */
    public double share() {
        return ranges.entrySet().stream()
                .mapToDouble(range -> Keys.width(range.getKey(), range.getValue()))
                .sum();
    }

    boolean covers(long first, long last) {
        Map.Entry<Long, Long> range = ranges.floorEntry(first);
        return range != null && range.getValue() >= last;
    }

    KeyRanges minus(KeyRanges other) {
        NavigableMap<Long, Long> rest = new TreeMap<>(ranges);
        other.ranges.forEach((first, last) -> {
            for (Map.Entry<Long, Long> cut; (cut = rest.floorEntry(last)) != null && cut.getValue() >= first; ) {
                rest.remove(cut.getKey());
                if (cut.getValue() > last) {
                    rest.put(last + 1, cut.getValue());
                }
                if (cut.getKey() < first) {
                    rest.put(cut.getKey(), first - 1);
                }
            }
        });
        return new KeyRanges(rest);
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%.2f%% of the keys", 100 * share());
    }
}
