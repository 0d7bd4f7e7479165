package dev.loadline.servlet;

import static java.util.Objects.requireNonNullElse;

import dev.loadline.core.Causes;
import dev.loadline.core.Outcome;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GatePermit;
import dev.loadline.shedding.Replies;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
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
    private final GuardedResponse response;
    private volatile boolean async;

    /** Set if the response's status will not tell how the work ended. */
    private volatile @Nullable Outcome mishap;

    Exchange(LoadlineFilter filter, GatePermit permit, HttpServletRequest request, HttpServletResponse response) {
        this.filter = filter;
        this.gate = filter.gate();
        this.permit = permit;
        this.request = request;
        this.response = new GuardedResponse(request, response, permit, gate.replies());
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
            response.rememberHeaders();
            if (permit.answerBy().isFinite()) {
                permit.whenOverdue(() -> timeoutWriters.execute(response::timeOutIfUnclaimed));
            }
            chain.doFilter(new WatchedRequest(), response);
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
        if (escape != null && (!response.isCommitted() || response.isOverruled())) {
            mishap = escape.outcome();
            response.answerInstead(escape.reply());
        } else if (Causes.find(failure, AlreadyAnsweredException.class) == null) {
            response.markRetry(HttpServletResponse.SC_INTERNAL_SERVER_ERROR);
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
                response.claim();
                follow(request.getAsyncContext());
            }
            if (!async) {
                response.markRetry(response.getStatus());
                response.timeOutIfOverdue();
            }
        } finally {
            if (async) {
                response.noticeStream();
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
            response.claim();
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
        response.claim();
        mishap = Outcome.TIMED_OUT;
    }

    @Override
    public void onError(AsyncEvent event) {
        response.claim();
        mishap = event.getThrowable() instanceof IOException ? Outcome.IGNORED : Outcome.FAILED;
    }

    /** Each new async cycle drops the listeners of the last. */
    @Override
    public void onStartAsync(AsyncEvent event) {
        event.getAsyncContext().addListener(this);
    }

    /** Sees async start. Asking afterwards is too late if another thread has already completed or dispatched. */
    private final class WatchedRequest extends HttpServletRequestWrapper {
        private @Nullable ServletInputStream input;

        WatchedRequest() {
            super(request);
        }

        @Override
        public ServletInputStream getInputStream() throws IOException {
            ServletInputStream own = super.getInputStream();
            input = input != null ? input : new WatchedInput(own, permit.watchClient());
            return input;
        }

        /**
         * This form hands out the container's own response. Ours can stand in for it, unless that would also bring in
         * an earlier filter's wrappers, or change the target of a later dispatch.
         */
        @Override
        public AsyncContext startAsync() {
            if (getRequest() instanceof ServletRequestWrapper
                    || response.getResponse() instanceof ServletResponseWrapper) {
                response.claim();
                return follow(super.startAsync());
            }
            return startAsync(this, response);
        }

        @Override
        public AsyncContext startAsync(ServletRequest servletRequest, ServletResponse servletResponse) {
            if (servletResponse != response
                    && !(servletResponse instanceof ServletResponseWrapper outer && outer.isWrapperFor(response))) {
                response.claim();
            }
            return follow(super.startAsync(servletRequest, servletResponse));
        }
    }
}
