package dev.loadline.servlet;

import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateSnapshot;
import dev.loadline.testkit.ServerFixture;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.MultipartConfigElement;
import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Map;

/** An application of filters in front of one servlet, in a running container. */
record Deployment(Container container, int port, Gate gate) implements ServerFixture.Server {
    interface Handler {
        void handle(HttpServletRequest request, HttpServletResponse response) throws IOException, ServletException;
    }

    static Deployment start(Container container, Path scratch, Gate gate, Handler handler, Filter... filters)
            throws Exception {
        return new Deployment(container, container.start(application(handler, Map.of(), filters), scratch), gate);
    }

    static ServletContainerInitializer application(Handler handler, Map<String, String> initParams, Filter... filters) {
        return (classes, context) -> {
            ServletRegistration.Dynamic servlet = context.addServlet("app", new HttpServlet() {
                private static final long serialVersionUID = 1;

                @Override
                protected void service(HttpServletRequest request, HttpServletResponse response)
                        throws IOException, ServletException {
                    handler.handle(request, response);
                }
            });
            servlet.setAsyncSupported(true);
            servlet.setMultipartConfig(new MultipartConfigElement("", -1, -1, 1024));
            servlet.addMapping("/*");
            for (int i = 0; i < filters.length; i++) {
                FilterRegistration.Dynamic filter = context.addFilter("filter" + i, filters[i]);
                filter.setAsyncSupported(true);
                filter.setInitParameters(initParams);
                boolean ours = filters[i] instanceof LoadlineFilter;
                filter.addMappingForUrlPatterns(
                        ours ? EnumSet.allOf(DispatcherType.class) : EnumSet.of(DispatcherType.REQUEST), true, "/*");
            }
        };
    }

    @Override
    public ServerFixture.Load load() {
        GateSnapshot state = gate.snapshot();
        return new ServerFixture.Load(
                state.inFlight(),
                state.waiting(),
                state.openStreams(),
                state.rejected().total());
    }

    @Override
    public void stop() throws Exception {
        container.stop();
    }
}
