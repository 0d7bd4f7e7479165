package dev.loadline.servlet;

import jakarta.servlet.ServletContainerInitializer;
import java.nio.file.Path;

/** A real servlet container on the loopback address. */
interface Container {
    /** Deploys one application at the root and returns the port. Throws if the application does not start. */
    int start(ServletContainerInitializer application, Path scratch) throws Exception;

    void stop() throws Exception;

    int HOOKED_THREADS = 24;
}
