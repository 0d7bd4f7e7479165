/** A consumer's audit, in Micrometer. */
@NullMarked
package dev.loadline.consumer.metrics;

import org.jspecify.annotations.NullMarked;
