/** HTTP/1.1 on Netty's channel pools, with every request made through a {@link dev.loadline.retry.Caller}. */
@NullMarked
package dev.loadline.nettyclient;

import org.jspecify.annotations.NullMarked;
