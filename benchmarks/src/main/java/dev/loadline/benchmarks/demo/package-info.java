/** A sample shop under three times its capacity, without and with Loadline. */
@NullMarked
package dev.loadline.benchmarks.demo;

import org.jspecify.annotations.NullMarked;
