package dev.loadline.retry.internal;

import java.net.URI;

/** What a URI leaves unsaid. */
public final class Uris {
    private Uris() {}

    public static int port(URI uri) {
        return uri.getPort() >= 0 ? uri.getPort() : isSecure(uri) ? 443 : 80;
    }

    public static boolean isSecure(URI uri) {
        return "https".equalsIgnoreCase(uri.getScheme());
    }
}
