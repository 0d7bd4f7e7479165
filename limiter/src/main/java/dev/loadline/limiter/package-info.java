/** How much may run: the adaptive limit, fixed limits and quotas. */
@NullMarked
package dev.loadline.limiter;

import org.jspecify.annotations.NullMarked;
