package dev.loadline.spring;

import dev.loadline.servlet.Framework;
import dev.loadline.shedding.Handler;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.boot.web.servlet.ServletContextInitializer;
import org.springframework.context.ApplicationContext;
import org.springframework.http.HttpHeaders;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.cors.CorsUtils;
import org.springframework.web.cors.DefaultCorsProcessor;
import org.springframework.web.filter.CorsFilter;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.util.ServletRequestPathUtils;

/**
 * Names a request's handler, and gives a refusal the CORS policy that the request would have met: a filter's, Spring
 * Security's or MVC's. That policy also answers a refused preflight, since a browser would hide a 503 there from the script.
 */
final class ServletFramework implements Framework {
    private final HandlerTable handlers;
    private final SingletonSupplier<Policies> policies;

    /** Typed loosely, because Spring Security and MVC are optional. */
    private record Policies(List<CorsFilter> filters, List<?> securityChains, List<?> mappings) {}

    ServletFramework(HandlerTable handlers, ApplicationContext context) {
        this.handlers = handlers;
        this.policies = SingletonSupplier.of(() -> new Policies(
                corsFilters(context),
                OptionalBeans.of(context, "org.springframework.security.web.SecurityFilterChain"),
                OptionalBeans.of(context, "org.springframework.web.servlet.HandlerMapping")));
    }

    private static List<CorsFilter> corsFilters(ApplicationContext context) {
        return Stream.concat(
                        context.getBeanProvider(CorsFilter.class).orderedStream(),
                        context.getBeanProvider(ServletContextInitializer.class)
                                .orderedStream()
                                .<@Nullable Object>map(bean ->
                                        bean instanceof FilterRegistrationBean<?> filter && appliesEverywhere(filter)
                                                ? filter.getFilter()
                                                : null))
                .filter(CorsFilter.class::isInstance)
                .map(CorsFilter.class::cast)
                .toList();
    }

    private static boolean appliesEverywhere(FilterRegistrationBean<?> filter) {
        return filter.isEnabled()
                && filter.getServletNames().isEmpty()
                && (filter.getUrlPatterns().isEmpty() || filter.getUrlPatterns().contains("/*"));
    }

    @Override
    public @Nullable Handler handlerOf(String method, String path) {
        return handlers.find(method, path);
    }

    @Override
    public void aroundRefusal(HttpServletRequest request, HttpServletResponse response, FilterChain refusal)
            throws IOException, ServletException {
        if (request.getHeader(HttpHeaders.ORIGIN) == null) {
            refusal.doFilter(request, response);
            return;
        }
        FilterChain rest = (unusedRequest, unusedResponse) -> {
            CorsConfiguration policy = mvcPolicy(request);
            if (policy == null
                    || (new DefaultCorsProcessor().processRequest(policy, request, response)
                            && !CorsUtils.isPreFlightRequest(request))) {
                refusal.doFilter(request, response);
            }
        };
        Filter filter = corsFilter(request);
        if (filter == null) {
            rest.doFilter(request, response);
        } else {
            filter.doFilter(request, response, rest);
        }
    }

    private @Nullable Filter corsFilter(HttpServletRequest request) {
        try {
            for (Object each : policies.obtain().securityChains()) {
                if (each instanceof SecurityFilterChain chain && chain.matches(request)) {
                    return Stream.concat(
                                    chain.getFilters().stream().filter(CorsFilter.class::isInstance),
                                    policies.obtain().filters().stream())
                            .findFirst()
                            .orElse(null);
                }
            }
        } catch (IllegalArgumentException malformed) {
            return null;
        }
        return policies.obtain().filters().stream().findFirst().orElse(null);
    }

    private @Nullable CorsConfiguration mvcPolicy(HttpServletRequest request) {
        try {
            ServletRequestPathUtils.parseAndCache(request);
            for (Object mapping : policies.obtain().mappings()) {
                HandlerExecutionChain chain = ((HandlerMapping) mapping).getHandler(request);
                if (chain != null) {
                    return Stream.concat(chain.getInterceptorList().stream(), Stream.of(chain.getHandler()))
                            .filter(CorsConfigurationSource.class::isInstance)
                            .findFirst()
                            .map(source -> ((CorsConfigurationSource) source).getCorsConfiguration(request))
                            .orElse(null);
                }
            }
            return null;
        } catch (Exception noHandlerFits) {
            return null;
        }
    }
}
