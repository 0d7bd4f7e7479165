package dev.loadline.servlet;

import jakarta.servlet.ServletContainerInitializer;
import java.net.InetAddress;
import java.nio.file.Path;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

class JettyTest extends ContainerSuite {
    @Override
    Container newContainer(boolean hooked) {
        Server jetty = new Server(hooked ? new JettyHook(Container.HOOKED_THREADS) : null);
        ServerConnector connector = new ServerConnector(jetty, 1, 1);
        connector.setHost(InetAddress.getLoopbackAddress().getHostAddress());
        jetty.addConnector(connector);
        return new Container() {
            @Override
            public int start(ServletContainerInitializer application, Path scratch) throws Exception {
                ServletContextHandler context = new ServletContextHandler("/");
                context.addServletContainerInitializer(application);
                jetty.setHandler(context);
                jetty.start();
                return jetty.getURI().getPort();
            }

            @Override
            public void stop() throws Exception {
                jetty.stop();
            }
        };
    }
}
