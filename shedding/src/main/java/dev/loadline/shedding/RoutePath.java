package dev.loadline.shedding;

import java.util.List;
import java.util.Set;

/** One of a route's paths, as the settings give it. No methods means any. */
public record RoutePath(String route, List<String> segments, Set<String> methods) {}
