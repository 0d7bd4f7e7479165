/** A {@code DataSource} that holds waits and statements to the current request's deadline. */
@NullMarked
package dev.loadline.jdbc;

import org.jspecify.annotations.NullMarked;
