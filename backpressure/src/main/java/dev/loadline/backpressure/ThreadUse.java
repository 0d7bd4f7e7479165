package dev.loadline.backpressure;

/**
 * The pool whose thread a request holds, both while it waits and while it runs.
 *
 * @param busy how many of its threads hold a request, this one included
 * @param assumed the size is only the container's default
 */
public record ThreadUse(int busy, int size, boolean assumed) {
    /** The last threads are for reading new requests, which may be critical, and for refusing them. */
    public boolean isShort() {
        return size - busy < 2 + size / 20;
    }

    /** Once the pool is filling up, calls that hang may have half of it. */
    public int affordableHangs() {
        return busy > size - size / 4 ? size / 2 : Integer.MAX_VALUE;
    }
}
