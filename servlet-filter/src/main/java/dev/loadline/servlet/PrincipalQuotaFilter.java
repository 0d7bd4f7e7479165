package dev.loadline.servlet;

import dev.loadline.core.RequestContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * The second check for {@code quota.key=principal}. Map it after {@link LoadlineFilter} and after the filters that
 * authenticate: ahead of those, nobody's identity is known.
 */
public final class PrincipalQuotaFilter implements Filter {
    public PrincipalQuotaFilter() {}

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        if (request.getDispatcherType() != DispatcherType.REQUEST) {
            chain.doFilter(request, response);
            return;
        }
        Exchange exchange = Exchange.of(request);
        if (exchange == null) {
            throw new ServletException("PrincipalQuotaFilter must come after LoadlineFilter, and on no other paths");
        }
        if (!exchange.identify((HttpServletRequest) request, (HttpServletResponse) response)) {
            return;
        }
        try (RequestContext.Scope scope = exchange.context().enter()) {
            chain.doFilter(request, response);
        }
    }
}
