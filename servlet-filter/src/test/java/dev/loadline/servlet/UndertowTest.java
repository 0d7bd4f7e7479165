package dev.loadline.servlet;

import io.undertow.Undertow;
import io.undertow.servlet.Servlets;
import io.undertow.servlet.api.DeploymentManager;
import io.undertow.servlet.api.ServletContainerInitializerInfo;
import io.undertow.servlet.util.ImmediateInstanceFactory;
import jakarta.servlet.ServletContainerInitializer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Set;

class UndertowTest extends ContainerSuite {
    @Override
    Container newContainer(boolean hooked) {
        return new Container() {
            private DeploymentManager deployment;
            private Undertow undertow;

            @Override
            public int start(ServletContainerInitializer application, Path scratch) throws Exception {
                deployment = Servlets.newContainer()
                        .addDeployment(Servlets.deployment()
                                .setClassLoader(getClass().getClassLoader())
                                .setContextPath("/")
                                .setDeploymentName("test")
                                .setEagerFilterInit(true)
                                .addInitialHandlerChainWrapper(hooked ? new UndertowHook() : next -> next)
                                .addServletContainerInitializer(new ServletContainerInitializerInfo(
                                        application.getClass(),
                                        new ImmediateInstanceFactory<>(application),
                                        Set.of())));
                deployment.deploy();
                undertow = Undertow.builder()
                        .addHttpListener(0, InetAddress.getLoopbackAddress().getHostAddress())
                        .setWorkerThreads(HOOKED_THREADS)
                        .setHandler(deployment.start())
                        .build();
                undertow.start();
                return ((InetSocketAddress) undertow.getListenerInfo().get(0).getAddress()).getPort();
            }

            @Override
            public void stop() throws Exception {
                if (undertow != null) {
                    undertow.stop();
                    deployment.stop();
                }
            }
        };
    }
}
