package dev.loadline.shedding;

import org.jspecify.annotations.Nullable;

/** A transport's request, as the gate reads it. It is read only during {@link Gate#admit(InboundRequest)}. */
public interface InboundRequest {
    String method();

    /** Percent-decoded, within the application, and without the query. */
    String path();

    /** All lines of the header, joined by commas. The name is matched in any letter case. */
    @Nullable
    String header(String name);

    /** The IP address at the other end of the connection, as text. */
    @Nullable
    String peerAddress();

    /** The authenticated user, if authentication has already happened. */
    default @Nullable String principal() {
        return null;
    }
}
