package dev.loadline.servlet;

import dev.loadline.shedding.Handler;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What a web framework can add to {@link LoadlineFilter}. Its methods run on the request's thread, ahead of authentication. */
public interface Framework {
    /** Null if the framework has no handler for this decoded path. */
    default @Nullable Handler handlerOf(String method, String path) {
        return null;
    }

    /** Runs around the writing of a refusal, as a filter would, so that it can apply a CORS policy that comes later in the chain. */
    default void aroundRefusal(HttpServletRequest request, HttpServletResponse response, FilterChain refusal)
            throws IOException, ServletException {
        refusal.doFilter(request, response);
    }
}
