/** Virtual time, and the contract that every server adapter passes. For tests only. */
@NullMarked
package dev.loadline.testkit;

import org.jspecify.annotations.NullMarked;
