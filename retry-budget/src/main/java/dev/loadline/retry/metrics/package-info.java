/** Micrometer meters for outbound calls. */
@NullMarked
package dev.loadline.retry.metrics;

import org.jspecify.annotations.NullMarked;
