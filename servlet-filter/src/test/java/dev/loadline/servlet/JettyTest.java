package dev.loadline.servlet;

import jakarta.servlet.ServletContainerInitializer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

class JettyTest extends ContainerSuite {
    @Override
    Container newContainer() {
        Server jetty = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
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
