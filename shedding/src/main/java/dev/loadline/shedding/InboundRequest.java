package dev.loadline.shedding;

import dev.loadline.backpressure.ThreadUse;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A transport's request, as the gate reads it. It is read only during {@link Gate#admit(InboundRequest)}. */
public interface InboundRequest {
    String method();

    /** Percent-decoded, within the application, and without the query. */
    String path();

    /** All lines of the header, joined by commas. The name is matched in any letter case. */
    @Nullable
    String header(String name);

    /** Like {@link #header}, but as it came on the connection, though a framework may since have taken it away. */
    default @Nullable String forwardingHeader(String name) {
        return header(name);
    }

    /** Null if no framework knows what will serve the request. */
    default @Nullable Handler handler() {
        return null;
    }

    /** The time left of a deadline that the transport itself enforces. It holds whoever set it. */
    default @Nullable Duration timeout() {
        return null;
    }

    /** The IP address at the other end of the connection, as text. */
    @Nullable
    String peerAddress();

    /** The authenticated user, if authentication has already happened. */
    default @Nullable String principal() {
        return null;
    }

    /** How long the request waited for a thread or an event loop before it got here; negative if that is not known. */
    default long queuedNanos() {
        return -1;
    }

    /** The pool whose thread the request would hold while it waits; null if it would hold none. */
    default @Nullable ThreadUse threads() {
        return null;
    }

    /** A socket's address in the form of {@link #peerAddress()}; null unless it is an IP address. */
    static @Nullable String addressOf(@Nullable SocketAddress socket) {
        return socket instanceof InetSocketAddress peer && !peer.isUnresolved()
                ? peer.getAddress().getHostAddress()
                : null;
    }
}
