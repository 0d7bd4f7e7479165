package dev.loadline.netty;

import dev.loadline.core.RequestContext;
import io.netty.channel.Channel;
import org.jspecify.annotations.Nullable;

/** One request and its response, as the application's handler can know it. Its methods may be called from any thread. */
public interface Exchange {
    /**
     * The request that the channel's handler is working on. Call it while handling the request's messages, and keep the
     * result: after the response, the channel moves on to the next request.
     *
     * @throws IllegalStateException if no {@link LoadlineHandler} has admitted a request on this channel
     */
    static Exchange of(Channel channel) {
        Exchange exchange = channel.attr(ChannelExchange.CURRENT).get();
        if (exchange == null) {
            throw new IllegalStateException("No LoadlineHandler has admitted a request on " + channel);
        }
        return exchange;
    }

    /** The priority and the deadline. */
    RequestContext context();

    /** Runs the action on the event loop if nobody is left to read the response: the client left, or got a 504. */
    void onDisconnect(Runnable action);

    /** Says that the work has stopped and no response will be written, so that the permit returns at once. */
    void abort();

    /**
     * With {@code quota.key=principal}, charges the caller's quotas. Call it after authentication.
     *
     * @param principal null for an anonymous caller
     * @return false if the request is refused. The refusal is then on its way; write nothing.
     */
    boolean identify(@Nullable String principal);

    /**
     * Answers 503 or 504 if a refusal or a passed deadline is behind the failure. An exception that reaches the end of the
     * pipeline gets the same answer, and closes an HTTP/1.1 connection.
     *
     * @return true if the answer is on its way; write nothing. False for any other failure.
     */
    boolean fail(Throwable failure);
}
