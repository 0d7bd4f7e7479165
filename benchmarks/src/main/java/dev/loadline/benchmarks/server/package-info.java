/** The servers that load is sent to. Each runs in a JVM of its own, on the loopback address. */
@NullMarked
package dev.loadline.benchmarks.server;

import org.jspecify.annotations.NullMarked;
