package dev.loadline.shedding;

import dev.loadline.core.RequestContext;

/** The application's say in a request's route, priority, tenant and deadline. */
@FunctionalInterface
public interface Classifier {
    /**
     * Called on the request's thread, which may be an event loop: never block. If it throws, the proposal stands.
     *
     * @param proposed what the routes and the trusted headers say
     */
    RequestContext classify(InboundRequest request, RequestContext proposed);
}
