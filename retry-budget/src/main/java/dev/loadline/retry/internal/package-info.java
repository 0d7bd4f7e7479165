/** What the caller shares with the consumer and the wrappers. Not for users: any release may change it. */
@NullMarked
package dev.loadline.retry.internal;

import org.jspecify.annotations.NullMarked;
