package dev.loadline.servlet;

import static java.util.Objects.requireNonNullElse;

import dev.loadline.core.Outcome;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.internal.Causes;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GatePermit;
import dev.loadline.shedding.Replies;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** An admitted request. Its permit is released when the chain returns or, if it went async, when that completes. */
final class Exchange implements AsyncListener {
    private static final String ATTRIBUTE = Exchange.class.getName();

    private final LoadlineFilter filter;
    private final Gate gate;
    private final GatePermit permit;
    private final HttpServletRequest request;
    private final ResponseGuard guard;
    private final GuardedResponse response;
    private volatile boolean async;

    /** Set if the response's status will not tell how the work ended. */
    private volatile @Nullable Outcome mishap;

    Exchange(LoadlineFilter filter, GatePermit permit, HttpServletRequest request, HttpServletResponse response) {
        this.filter = filter;
        this.gate = filter.gate();
        this.permit = permit;
        this.request = request;
        this.guard = new ResponseGuard(request, response, permit, gate.replies());
        this.response = new GuardedResponse(response, guard, permit.watchClient());
    }

    static @Nullable Exchange of(ServletRequest request) {
        return request.getAttribute(ATTRIBUTE) instanceof Exchange exchange ? exchange : null;
    }

    boolean isThrough(Gate other) {
        return gate == other;
    }

    RequestContext.Scope enter() {
        return gate.enter(permit);
    }

    RequestContext context() {
        return permit.context();
    }

    /** Charges the authenticated caller. Returns false if the request has been refused. */
    boolean identify(HttpServletRequest authenticated, HttpServletResponse to) throws IOException, ServletException {
        Rejection rejection =
                permit.needsPrincipal() ? permit.identify(ServletInbound.principalOf(authenticated)) : null;
        if (rejection != null) {
            filter.refuse(rejection, authenticated, to);
        }
        return rejection == null;
    }

    void run(FilterChain chain, Executor timeoutWriters) throws IOException, ServletException {
        boolean returned = false;
        try (RequestContext.Scope scope = enter()) {
            request.setAttribute(ATTRIBUTE, this);
            guard.rememberHeaders();
            if (permit.answerBy().isFinite()) {
                permit.whenOverdue(() -> timeoutWriters.execute(guard::timeOutIfUnclaimed));
            }
            chain.doFilter(new FollowedRequest(), response);
            returned = true;
        } catch (IOException | ServletException | RuntimeException e) {
            if (!answers(e)) {
                throw e;
            }
        } finally {
            if (!returned && mishap == null) {
                mishap = Outcome.FAILED;
            }
            afterChain();
        }
    }

    /** A later dispatch of the same request. */
    void resume(FilterChain chain, ServletRequest dispatched, ServletResponse to) throws IOException, ServletException {
        try (RequestContext.Scope scope = enter()) {
            chain.doFilter(dispatched, to);
        } catch (IOException | ServletException | RuntimeException e) {
            if (dispatched.getDispatcherType() != DispatcherType.ASYNC || !answers(e)) {
                throw e;
            }
        }
    }

    /** Returns false if the failure is left to the container. */
    private boolean answers(Exception failure) {
        Replies.Escape escape = gate.replies().toEscaped(failure, permit.context());
        if (escape != null && (!response.isCommitted() || guard.isOverruled())) {
            mishap = escape.outcome();
            guard.answerInstead(escape.reply());
        } else if (Causes.find(failure, AlreadyAnsweredException.class) == null) {
            guard.markRetry(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
            return false;
        }
        // The container would have ended the async cycle, had it seen the exception.
        if (request.isAsyncStarted()) {
            request.getAsyncContext().complete();
        }
        return true;
    }

    private void afterChain() {
        try {
            if (!async && request.isAsyncStarted()) {
                // Started behind our wrapper's back, so its writes bypass ours as well.
                guard.claim();
                follow(request.getAsyncContext());
            }
            if (!async) {
                guard.markRetry(response.getStatus());
                guard.timeOutIfOverdue();
            }
        } finally {
            if (async) {
                guard.noticeStream();
            } else {
                finish();
            }
        }
    }

    private AsyncContext follow(AsyncContext context) {
        if (!async) {
            context.addListener(this);
            async = true;
        }
        return context;
    }

    private void finish() {
        Outcome outcome = Outcome.IGNORED;
        try {
            guard.claim();
            outcome = requireNonNullElse(mishap, Outcome.ofStatus(response.getStatus()));
        } finally {
            permit.release(outcome);
        }
    }

    @Override
    public void onComplete(AsyncEvent event) {
        finish();
    }

    @Override
    public void onTimeout(AsyncEvent event) {
        guard.claim();
        mishap = Outcome.TIMED_OUT;
    }

    @Override
    public void onError(AsyncEvent event) {
        guard.claim();
        mishap = event.getThrowable() instanceof IOException ? Outcome.IGNORED : Outcome.FAILED;
    }

    /** Each new async cycle drops the listeners of the last. */
    @Override
    public void onStartAsync(AsyncEvent event) {
        event.getAsyncContext().addListener(this);
    }

    /** Sees async start. Asking afterwards is too late if another thread has already completed or dispatched. */
    private final class FollowedRequest extends WatchedRequest {
        FollowedRequest() {
            super(request, permit.watchClient());
        }

        /**
         * This form hands out the container's own response. Ours can stand in for it, unless that would also bring in
         * an earlier filter's wrappers, or change the target of a later dispatch.
         */
        @Override
        public AsyncContext startAsync() {
            if (getRequest() instanceof ServletRequestWrapper
                    || response.getResponse() instanceof ServletResponseWrapper) {
                guard.claim();
                return follow(super.startAsync());
            }
            return startAsync(this, response);
        }

        @Override
        public AsyncContext startAsync(ServletRequest servletRequest, ServletResponse servletResponse) {
            if (servletResponse != response
                    && !(servletResponse instanceof ServletResponseWrapper outer && outer.isWrapperFor(response))) {
                guard.claim();
            }
            return follow(super.startAsync(servletRequest, servletResponse));
        }
    }
}
