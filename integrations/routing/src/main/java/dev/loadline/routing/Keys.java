package dev.loadline.routing;

/** The key space: the numbers from 0 to {@link Long#MAX_VALUE}. The hash is part of the table's format, and must not change. */
final class Keys {
    private Keys() {}

    /** FNV-1a over UTF-16 units, then MurmurHash3's finalizer, so that similar keys differ in their top bits. */
    static long hash(String key) {
        long hash = 0xcbf29ce484222325L;
        for (int i = 0; i < key.length(); i++) {
            hash = (hash ^ key.charAt(i)) * 0x100000001b3L;
        }
        hash = (hash ^ (hash >>> 33)) * 0xff51afd7ed558ccdL;
        hash = (hash ^ (hash >>> 33)) * 0xc4ceb9fe1a85ec53L;
        return (hash ^ (hash >>> 33)) >>> 1;
    }

    /** The share of the key space between two hashes, both included. */
    static double width(long first, long last) {
        return ((double) (last - first) + 1) / 0x1p63;
    }
}
