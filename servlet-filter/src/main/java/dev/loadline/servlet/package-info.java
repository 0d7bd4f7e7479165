/** The gate as a servlet filter. Start at {@link dev.loadline.servlet.LoadlineFilter}. */
@NullMarked
package dev.loadline.servlet;

import org.jspecify.annotations.NullMarked;
