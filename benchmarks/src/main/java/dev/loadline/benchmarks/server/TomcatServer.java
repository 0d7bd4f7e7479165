package dev.loadline.benchmarks.server;

import dev.loadline.core.Outcome;
import dev.loadline.core.Permit;
import dev.loadline.servlet.LoadlineFilter;
import dev.loadline.servlet.TomcatHook;
import dev.loadline.shedding.Gate;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;

final class TomcatServer {

    private TomcatServer() {}

    static int start(Backend backend, Front front, Path scratch) throws LifecycleException {
        // Tomcat sets its loggers' levels itself. It would log each exception that the soak has its handler throw.
        for (Handler output : Logger.getLogger("").getHandlers()) {
            output.setFilter(record -> record.getLevel().equals(Level.SEVERE)
                    && !String.valueOf(record.getLoggerName()).endsWith("[backend]"));
        }
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(scratch.toString());
        tomcat.setPort(0);
        tomcat.getConnector()
                .setProperty("address", InetAddress.getLoopbackAddress().getHostAddress());
        if (front.hooked()) {
            tomcat.getConnector().addLifecycleListener(new TomcatHook());
        }
        Gate gate = front.gate();
        Context context = tomcat.addContext("", null);
        context.addServletContainerInitializer(
                (classes, application) -> {
                    application
                            .addServlet("backend", new BackendServlet(backend, front))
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
        private final Front front;

        BackendServlet(Backend backend, Front front) {
            this.backend = backend;
            this.front = front;
        }

        @Override
        protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
            Permit permit = front.askPeer(request.getRequestURI());
            if (permit == null) {
                response.setStatus(503);
                response.setHeader("Retry-After", "1");
                return;
            }
            try {
                if (request.getContentLengthLong() > 0) {
                    request.getInputStream().transferTo(OutputStream.nullOutputStream());
                }
                backend.run(request.getRequestURI());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IOException(e);
            } finally {
                permit.release(Outcome.SUCCESS);
            }
            response.setContentType("text/plain");
            response.getOutputStream().write(Backend.body(request.getRequestURI()));
        }
    }
}
