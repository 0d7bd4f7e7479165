package dev.loadline.netty;

import dev.loadline.shedding.InboundRequest;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A Netty request, as the gate reads it. */
record NettyInbound(
        String method,
        String target,
        Function<String, List<? extends CharSequence>> headers,
        Channel channel,
        long queuedNanos)
        implements InboundRequest {
    private static final Pattern SCHEME_AND_HOST = Pattern.compile("^[a-zA-Z]+://[^/?#]*");

    @Override
    public String path() {
        QueryStringDecoder decoder = new QueryStringDecoder(
                target.startsWith("/")
                        ? target
                        : SCHEME_AND_HOST.matcher(target).replaceFirst(""));
        try {
            return decoder.path();
        } catch (IllegalArgumentException brokenEscape) {
            // Judging the request is the application's job. Its dot segments must still show.
            return decoder.rawPath().replaceAll("(?i)%2e", ".").replaceAll("(?i)%2f", "/");
        }
    }

    @Override
    public @Nullable String header(String name) {
        List<? extends CharSequence> lines = headers.apply(name);
        return lines.isEmpty() ? null : String.join(",", lines);
    }

    @Override
    public @Nullable String peerAddress() {
        return InboundRequest.addressOf(channel.remoteAddress());
    }
}
