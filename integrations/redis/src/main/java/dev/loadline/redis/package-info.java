/** Quotas that hold across all instances. With this artifact on the class path, set {@code quota.redis}. */
@NullMarked
package dev.loadline.redis;

import org.jspecify.annotations.NullMarked;
