/** Sends open-model load and records what comes back. */
@NullMarked
package dev.loadline.benchmarks.load;

import org.jspecify.annotations.NullMarked;
