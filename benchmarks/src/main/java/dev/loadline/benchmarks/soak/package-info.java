/** A long run of swinging load and bad manners, and what is left afterwards. */
@NullMarked
package dev.loadline.benchmarks.soak;

import org.jspecify.annotations.NullMarked;
