/** A read-only view of what a gate is doing, as JSON and as a live page. */
@NullMarked
package dev.loadline.shedding.status;

import org.jspecify.annotations.NullMarked;
