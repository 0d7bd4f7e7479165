/** A tier of cache servers that share out their keys by load, and its client. */
@NullMarked
package dev.loadline.examples.cache;

import org.jspecify.annotations.NullMarked;
