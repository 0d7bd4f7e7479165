package dev.loadline.benchmarks.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.servlet.LoadlineFilter;
import dev.loadline.shedding.Gate;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;
import org.jspecify.annotations.Nullable;

final class TomcatServer {
    private TomcatServer() {}

    static int start(Backend backend, @Nullable Gate gate, Path scratch) throws LifecycleException {
        Logger.getLogger("").setLevel(Level.SEVERE);
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(scratch.toString());
        tomcat.setPort(0);
        tomcat.getConnector()
                .setProperty("address", InetAddress.getLoopbackAddress().getHostAddress());
        Context context = tomcat.addContext("", null);
        context.addServletContainerInitializer(
                (classes, application) -> {
                    application
                            .addServlet("backend", new BackendServlet(backend))
                            .addMapping("/*");
                    if (gate != null) {
                        FilterRegistration.Dynamic filter = application.addFilter("loadline", new LoadlineFilter(gate));
                        filter.setAsyncSupported(true);
                        filter.addMappingForUrlPatterns(null, false, "/*");
                    }
                },
                null);
        tomcat.start();
        return tomcat.getConnector().getLocalPort();
    }

    @SuppressWarnings("serial") // Never serialized.
    private static final class BackendServlet extends HttpServlet {
        private final Backend backend;

        BackendServlet(Backend backend) {
            this.backend = backend;
        }

        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
            try {
                backend.run(request.getRequestURI());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IOException(e);
            }
            response.setContentType("text/plain");
            response.getOutputStream().write("ok\n".getBytes(UTF_8));
        }
    }
}
