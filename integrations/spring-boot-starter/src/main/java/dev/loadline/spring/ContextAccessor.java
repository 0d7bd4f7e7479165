package dev.loadline.spring;

import dev.loadline.core.RequestContext;
import io.micrometer.context.ThreadLocalAccessor;
import org.jspecify.annotations.Nullable;

/** Lets Micrometer's context propagation carry the {@link RequestContext}. It is found as a service. */
public final class ContextAccessor implements ThreadLocalAccessor<RequestContext> {
    /** The key in Reactor's context. */
    static final Class<RequestContext> KEY = RequestContext.class;

    public ContextAccessor() {}

    @Override
    public Object key() {
        return KEY;
    }

    @Override
    public @Nullable RequestContext getValue() {
        RequestContext current = RequestContext.current();
        return current.isNone() ? null : current;
    }

    /** The library itself restores the earlier value, so the scope is not needed. */
    @Override
    public void setValue(RequestContext value) {
        value.enter();
    }

    @Override
    public void setValue() {
        RequestContext.NONE.enter();
    }
}
