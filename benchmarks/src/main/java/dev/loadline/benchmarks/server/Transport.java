package dev.loadline.benchmarks.server;

import java.nio.file.Path;
import org.apache.catalina.LifecycleException;

/** A real server with its default settings, in front of a {@link Backend}. */
public enum Transport {
    TOMCAT("Tomcat"),
    NETTY("Netty");

    private final String title;

    Transport(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }

    /** Starts serving, and returns the port. It stops with the JVM. */
    public int start(Backend backend, Front front, Path scratch) throws LifecycleException {
        return this == TOMCAT ? TomcatServer.start(backend, front, scratch) : NettyServer.start(backend, front);
    }
}
