/** The words that every part of Loadline shares. No policy lives here. */
@NullMarked
package dev.loadline.core;

import org.jspecify.annotations.NullMarked;
