package dev.loadline.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.ServletContainerInitializer;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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

    @Test
    void theHookLeavesTheApplicationsExecutorRunning(@TempDir Path scratch) throws Exception {
        ExecutorService pool = Executors.newCachedThreadPool();
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(scratch.toString());
        tomcat.setPort(0);
        tomcat.getConnector()
                .setProperty("address", InetAddress.getLoopbackAddress().getHostAddress());
        tomcat.getConnector().getProtocolHandler().setExecutor(pool);
        tomcat.getConnector().addLifecycleListener(new TomcatHook());
        tomcat.start();
        tomcat.stop();
        assertThat(tomcat.getConnector().getProtocolHandler().getExecutor()).isSameAs(pool);
        assertThat(pool.isShutdown()).isFalse();
        tomcat.destroy();
        pool.shutdown();
    }
}
