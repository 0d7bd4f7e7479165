package dev.loadline.benchmarks.server;

import dev.loadline.shedding.Gate;
import java.nio.file.Path;
import org.apache.catalina.LifecycleException;
import org.jspecify.annotations.Nullable;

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

    /** Starts serving, with Loadline if there is a gate, and returns the port. It stops with the JVM. */
    public int start(Backend backend, @Nullable Gate gate, Path scratch) throws LifecycleException {
        return this == TOMCAT ? TomcatServer.start(backend, gate, scratch) : NettyServer.start(backend, gate);
    }
}
