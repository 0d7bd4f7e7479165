/** Micrometer meters. Only this package needs Micrometer on the class path. */
@NullMarked
package dev.loadline.shedding.metrics;

import org.jspecify.annotations.NullMarked;
