package dev.loadline.servlet;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.Decision;
import dev.loadline.core.Reason;
import dev.loadline.core.Rejection;
import dev.loadline.core.RequestContext;
import dev.loadline.core.SettingsFile;
import dev.loadline.core.internal.DaemonThreads;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GatePermit;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Puts a {@link Gate} in front of a web application. Map it to {@code /*}, ahead of other filters that do real work,
 * with async support on.
 *
 * <p>A waiting request waits on its own thread. Parking it with {@code startAsync} would free the thread, but it would
 * come back as an ASYNC dispatch, which most security filters skip.
 */
public final class LoadlineFilter implements Filter {
    private static final int TIMEOUT_WRITERS = 4;

    private final @Nullable Gate given;
    private final Framework framework;
    private final RequestThreads threads = new RequestThreads();
    private volatile @Nullable Gate gate;
    private volatile @Nullable SettingsFile watched;

    /** Writing a 504 can block, so the gate's timer must not. Its queue holds at most one task per running request. */
    private final ThreadPoolExecutor timeoutWriters = new ThreadPoolExecutor(
            TIMEOUT_WRITERS,
            TIMEOUT_WRITERS,
            1,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            DaemonThreads.named("loadline-timeout"),
            new ThreadPoolExecutor.DiscardPolicy());

    /** Builds a gate from the filter's init-params, and closes it with the filter. */
    public LoadlineFilter() {
        this.given = null;
        this.framework = new Framework() {};
    }

    /** Uses a gate that the caller owns. */
    public LoadlineFilter(Gate gate) {
        this(gate, new Framework() {});
    }

    /** For those who fit the filter into a framework. */
    public LoadlineFilter(Gate gate, Framework framework) {
        this.framework = requireNonNull(framework);
        this.given = requireNonNull(gate);
        this.gate = gate;
    }

    /** Also stores the gate as the servlet context's attribute {@code dev.loadline.shedding.Gate}. */
    @Override
    public void init(FilterConfig config) throws ServletException {
        Map<String, String> settings = new HashMap<>();
        Collections.list(config.getInitParameterNames())
                .forEach(key -> settings.put(key, config.getInitParameter(key)));
        if (given != null && !settings.isEmpty()) {
            throw new ServletException("This LoadlineFilter was built on a Gate, so its init-params "
                    + settings.keySet() + " would be ignored. Pass them to that gate's builder.");
        }
        String file = settings.remove(SettingsFile.KEY);
        try {
            gate = given != null ? given : Gate.builder().settings(settings).build();
            if (file != null) {
                watched = SettingsFile.watch(Path.of(file.strip()), gate);
                config.getServletContext().setAttribute(SettingsFile.class.getName(), watched);
            }
        } catch (IllegalArgumentException e) {
            // The container does not destroy a filter that failed to start.
            destroy();
            throw new ServletException(e.getMessage(), e);
        }
        timeoutWriters.allowCoreThreadTimeOut(true);
        threads.assumeDefaultsOf(config.getServletContext().getServerInfo());
        config.getServletContext().setAttribute(Gate.class.getName(), gate);
    }

    /** The gate, for snapshots and meters. With init-params it exists once the container has started the filter. */
    public Gate gate() {
        return requireNonNull(gate, "the filter has not been initialized");
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Exchange earlier = Exchange.of(request);
        if (earlier != null && (earlier.isThrough(gate()) || request.getDispatcherType() != DispatcherType.REQUEST)) {
            earlier.resume(chain, request, response);
        } else if (request.getDispatcherType() == DispatcherType.REQUEST
                && request instanceof HttpServletRequest httpRequest
                && response instanceof HttpServletResponse httpResponse) {
            threads.enter();
            try {
                admit(httpRequest, httpResponse, chain);
            } finally {
                threads.leave();
            }
        } else {
            chain.doFilter(request, response);
        }
    }

    private void admit(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Decision decision;
        try {
            decision = gate().admit(new ServletInbound(request, threads, framework))
                    .await();
        } catch (InterruptedException e) {
            // Containers interrupt their threads only to stop them. With the flag set, the write would fail.
            try {
                refuse(new Rejection(Reason.SHUTTING_DOWN), request, response);
            } finally {
                Thread.currentThread().interrupt();
            }
            return;
        }
        if (decision instanceof Rejection rejection) {
            refuse(rejection, request, response);
        } else {
            new Exchange(this, (GatePermit) decision, request, response).run(chain, timeoutWriters);
        }
    }

    void refuse(Rejection rejection, HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        framework.aroundRefusal(
                request,
                response,
                (unusedRequest, unusedResponse) ->
                        ResponseGuard.write(gate().replies().to(rejection), response));
    }

    /**
     * The request's priority and deadline, readable from any thread. Outside the filter: normal priority and no
     * deadline.
     */
    public static RequestContext context(ServletRequest request) {
        Exchange exchange = Exchange.of(request);
        return exchange == null ? RequestContext.NONE : exchange.context();
    }

    @Override
    public void destroy() {
        timeoutWriters.shutdown();
        if (watched != null) {
            watched.close();
        }
        if (given == null && gate != null) {
            gate.close();
        }
        try {
            timeoutWriters.awaitTermination(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
