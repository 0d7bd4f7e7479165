/** Who gets in. Start at {@link dev.loadline.shedding.Gate}. */
@NullMarked
package dev.loadline.shedding;

import org.jspecify.annotations.NullMarked;
