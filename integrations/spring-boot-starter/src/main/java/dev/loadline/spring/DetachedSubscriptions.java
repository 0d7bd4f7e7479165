package dev.loadline.spring;

import dev.loadline.core.RequestContext;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.CorePublisher;
import reactor.core.CoreSubscriber;
import reactor.core.Scannable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoOperator;

/**
 * Reactor's automatic propagation hands the current context to every task that is scheduled. Work that a handler only
 * subscribes to, and that may outlive the request, would so get its deadline. This takes that away.
 */
final class DetachedSubscriptions {
    private DetachedSubscriptions() {}

    static void install() {
        Hooks.onLastOperator("loadline", DetachedSubscriptions::watched);
    }

    /** The wrapper answers scans as its source would. Otherwise Reactor takes it for foreign, and restores thread-locals around it. */
    private static Publisher<Object> watched(Publisher<Object> publisher) {
        if (!RequestContext.current().deadline().isFinite()) {
            return publisher;
        }
        if (publisher instanceof Mono<Object> mono) {
            return new MonoOperator<Object, Object>(mono) {
                @Override
                public void subscribe(CoreSubscriber<? super Object> subscriber) {
                    start(source, subscriber);
                }

                @Override
                public @Nullable Object scanUnsafe(@SuppressWarnings("rawtypes") Attr key) {
                    return Scannable.from(source).scanUnsafe(key);
                }
            };
        }
        return publisher instanceof Flux<Object> flux
                ? new FluxOperator<Object, Object>(flux) {
                    @Override
                    public void subscribe(CoreSubscriber<? super Object> subscriber) {
                        start(source, subscriber);
                    }

                    @Override
                    public @Nullable Object scanUnsafe(@SuppressWarnings("rawtypes") Attr key) {
                        return Scannable.from(source).scanUnsafe(key);
                    }
                }
                : publisher;
    }

    /** What is part of a request has that request in its Reactor context. */
    private static void start(CorePublisher<?> source, CoreSubscriber<Object> subscriber) {
        RequestContext current = RequestContext.current();
        try (RequestContext.Scope scope =
                (subscriber.currentContext().hasKey(ContextAccessor.KEY) ? current : current.detached()).enter()) {
            source.subscribe(subscriber);
        }
    }
}
