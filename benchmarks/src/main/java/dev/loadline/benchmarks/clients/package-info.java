/** The way out, on real servers, beside Resilience4j and Failsafe. */
@NullMarked
package dev.loadline.benchmarks.clients;

import org.jspecify.annotations.NullMarked;
