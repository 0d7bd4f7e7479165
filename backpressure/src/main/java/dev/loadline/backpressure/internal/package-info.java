/** The queues behind the gate and the caller. Not for users: any release may change it. */
@NullMarked
package dev.loadline.backpressure.internal;

import org.jspecify.annotations.NullMarked;
