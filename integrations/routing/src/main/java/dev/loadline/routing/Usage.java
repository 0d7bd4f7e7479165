package dev.loadline.routing;

import java.util.Map;

/** What one server did in about the last {@code nanos}. The costs are by slice, with zeros left out. */
record Usage(long nanos, long requests, Map<Integer, Long> costs) {}
