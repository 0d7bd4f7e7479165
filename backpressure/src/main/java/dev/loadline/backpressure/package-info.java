/** Who waits, and how long. */
@NullMarked
package dev.loadline.backpressure;

import org.jspecify.annotations.NullMarked;
