package dev.loadline.routing;

import java.util.Map;

/**
 * What the assigner says besides the table.
 *
 * @param settled no server can still be claiming keys by a table older than this
 * @param loads by address, relative to the mean
 */
record Progress(long settled, Map<String, Double> loads) {
    static final Progress NONE = new Progress(0, Map.of());
}
