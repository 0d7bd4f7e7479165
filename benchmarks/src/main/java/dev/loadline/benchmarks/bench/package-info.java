/** The comparison with peers, in the simulator and on real servers. */
@NullMarked
package dev.loadline.benchmarks.bench;

import org.jspecify.annotations.NullMarked;
