package dev.loadline.benchmarks.server;

import dev.loadline.benchmarks.sim.Protection;
import dev.loadline.core.Permit;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.shedding.Gate;
import org.jspecify.annotations.Nullable;

/**
 * What stands in front of a server's backend.
 *
 * @param gate null without Loadline
 * @param hooked whether Loadline also gets the container's hook
 * @param peer another library, which must answer at once
 */
public record Front(@Nullable Gate gate, boolean hooked, Protection peer) {
    private static final RequestContext CRITICAL = RequestContext.of(Priority.CRITICAL);
    private static final RequestContext NORMAL = RequestContext.of(Priority.NORMAL);

    /** Null if the peer refuses. */
    @Nullable
    Permit askPeer(String path) {
        return peer.admit(path.equals("/critical") ? CRITICAL : NORMAL) instanceof Permit permit ? permit : null;
    }
}
