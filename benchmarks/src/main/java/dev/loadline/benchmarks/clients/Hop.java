package dev.loadline.benchmarks.clients;

import dev.loadline.benchmarks.server.ServerProcess;
import dev.loadline.servlet.LoadlineFilter;
import dev.loadline.shedding.Gate;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.logging.LogManager;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;

/** A service on Tomcat, in this JVM. It has the filter only if its library is Loadline. */
final class Hop implements AutoCloseable {
    private final Path scratch = Files.createTempDirectory("loadline-hop");
    private final Tomcat tomcat = new Tomcat();

    /** The handler gives the status. */
    @SuppressWarnings("serial") // Never serialized.
    Hop(Library library, Callable<Integer> handler) throws IOException, LifecycleException {
        LogManager.getLogManager().reset();
        tomcat.setBaseDir(scratch.toString());
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.addContext("", null)
                .addServletContainerInitializer(
                        (classes, application) -> {
                            application
                                    .addServlet("hop", new HttpServlet() {
                                        @Override
                                        protected void service(HttpServletRequest request, HttpServletResponse response)
                                                throws ServletException {
                                            try {
                                                response.setStatus(handler.call());
                                            } catch (Exception e) {
                                                throw new ServletException(e);
                                            }
                                        }
                                    })
                                    .addMapping("/*");
                            if (library == Library.LOADLINE) {
                                application
                                        .addFilter(
                                                "loadline",
                                                new LoadlineFilter(Gate.builder()
                                                        .trustCallers("127.0.0.1")
                                                        .build()))
                                        .addMappingForUrlPatterns(null, false, "/*");
                            }
                        },
                        null);
        tomcat.start();
    }

    URI uri() {
        return URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort());
    }

    @Override
    public void close() throws IOException, LifecycleException {
        tomcat.stop();
        tomcat.destroy();
        // Tomcat leaves this behind, and the next one would make the folder again.
        System.clearProperty("catalina.home");
        ServerProcess.delete(scratch);
    }
}
