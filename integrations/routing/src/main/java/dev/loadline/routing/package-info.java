/** Routes by key, and moves load off a hot server. Servers run a {@link dev.loadline.routing.Shard}, and clients a {@link dev.loadline.routing.Router}. */
@NullMarked
package dev.loadline.routing;

import org.jspecify.annotations.NullMarked;
