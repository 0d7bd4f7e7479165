package dev.loadline.routing;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Which servers have which slices of the key space. Immutable. */
final class Table {
    static final Table EMPTY = new Table(0, false, List.of(), List.of(new Slice(0, new int[0], 0)));

    /** Slices begin at multiples of this. It is narrow enough to isolate a key, and the zeros compress. */
    static final long GRAIN = 1L << 31;

    /** About how many slices each server starts with. */
    static final int SLICES_PER_SERVER = 32;

    final long version;
    final boolean exclusive;
    final List<Server> servers;

    private final long[] starts;
    private final int[][] owners;
    private final long[] since;

    /** By a hash's top bits, the slice in which those begin. It saves most of a binary search's cache misses. */
    private final int[] index;

    private final int indexShift;

    /**
     * @param owners places in {@link #servers}
     * @param since the version in which it last changed hands
     */
    @SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared.
    record Slice(long start, int[] owners, long since) {}

    Table(long version, boolean exclusive, List<Server> servers, List<Slice> slices) {
        this.version = version;
        this.exclusive = exclusive;
        this.servers = List.copyOf(servers);
        this.starts = slices.stream().mapToLong(Slice::start).toArray();
        this.since = slices.stream().mapToLong(Slice::since).toArray();
        // Shared, so that they stay in the processor's cache.
        int[][] sole = IntStream.range(0, servers.size())
                .mapToObj(server -> new int[] {server})
                .toArray(int[][]::new);
        this.owners = slices.stream()
                .map(slice -> slice.owners().length == 1 ? sole[slice.owners()[0]] : slice.owners())
                .toArray(int[][]::new);

        int buckets = Integer.highestOneBit(starts.length);
        this.indexShift = 63 - Integer.numberOfTrailingZeros(buckets);
        this.index = new int[buckets + 1];
        Arrays.setAll(
                index,
                bucket -> bucket == buckets
                        ? starts.length - 1
                        : search((long) bucket << indexShift, 0, starts.length - 1));
    }

    static Table even(long version, boolean exclusive, List<Server> servers) {
        int count = SLICES_PER_SERVER * servers.size();
        return new Table(
                version,
                exclusive,
                servers,
                IntStream.range(0, count)
                        .mapToObj(
                                i -> new Slice((1L << 32) * i / count * GRAIN, new int[] {i % servers.size()}, version))
                        .toList());
    }

    int sliceOf(long hash) {
        int bucket = (int) (hash >>> indexShift);
        return search(hash, index[bucket], index[bucket + 1]);
    }

    private int search(long hash, int first, int last) {
        int found = Arrays.binarySearch(starts, first, last + 1, hash);
        return found >= 0 ? found : -found - 2;
    }

    int size() {
        return starts.length;
    }

    long first(int slice) {
        return starts[slice];
    }

    long last(int slice) {
        return slice + 1 == starts.length ? Long.MAX_VALUE : starts[slice + 1] - 1;
    }

    double width(int slice) {
        return Keys.width(first(slice), last(slice));
    }

    /** Not a copy. */
    int[] owners(int slice) {
        return owners[slice];
    }

    long since(int slice) {
        return since[slice];
    }

    /** Sums a quantity for each server, sharing each slice's equally among its owners. */
    double[] byServer(IntToDoubleFunction ofSlice) {
        double[] sums = new double[servers.size()];
        for (int slice = 0; slice < size(); slice++) {
            for (int owner : owners[slice]) {
                sums[owner] += ofSlice.applyAsDouble(slice) / owners[slice].length;
            }
        }
        return sums;
    }
}
