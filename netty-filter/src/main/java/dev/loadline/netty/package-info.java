/** The gate as a Netty handler. Start at {@link dev.loadline.netty.LoadlineHandler}. */
@NullMarked
package dev.loadline.netty;

import org.jspecify.annotations.NullMarked;
