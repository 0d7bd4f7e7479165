/** Runs the production gate against modelled services, on virtual time. */
@NullMarked
package dev.loadline.benchmarks.sim;

import org.jspecify.annotations.NullMarked;
