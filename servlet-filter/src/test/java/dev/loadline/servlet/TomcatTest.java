package dev.loadline.servlet;

import jakarta.servlet.ServletContainerInitializer;
import java.net.InetAddress;
import java.nio.file.Path;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

class TomcatTest extends ContainerSuite {
    @Override
    Container newContainer(boolean hooked) {
        Tomcat tomcat = new Tomcat();
        return new Container() {
            @Override
            public int start(ServletContainerInitializer application, Path scratch) throws Exception {
                tomcat.setBaseDir(scratch.toString());
                tomcat.setPort(0);
                tomcat.getConnector()
                        .setProperty("address", InetAddress.getLoopbackAddress().getHostAddress());
                if (hooked) {
                    tomcat.getConnector().setProperty("maxThreads", "" + HOOKED_THREADS);
                    tomcat.getConnector().addLifecycleListener(new TomcatHook());
                }
                Context context = tomcat.addContext("", null);
                context.addServletContainerInitializer(application, null);
                tomcat.start();
                if (!context.getState().isAvailable()) {
                    throw new IllegalStateException("the application did not start");
                }
                return tomcat.getConnector().getLocalPort();
            }

            @Override
            public void stop() throws Exception {
                tomcat.stop();
                tomcat.destroy();
            }
        };
    }
}
