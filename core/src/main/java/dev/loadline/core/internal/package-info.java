/** Plumbing that Loadline's modules share. Not for users: any release may change it. */
@NullMarked
package dev.loadline.core.internal;

import org.jspecify.annotations.NullMarked;
