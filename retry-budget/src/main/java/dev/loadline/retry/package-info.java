/** How we call others: deadlines, safe retries, a breaker and a throttle. Start at {@link dev.loadline.retry.Caller}. */
@NullMarked
package dev.loadline.retry;

import org.jspecify.annotations.NullMarked;
