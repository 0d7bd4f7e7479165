package dev.loadline.netty;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.testkit.ServerContract;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.util.Version;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Leaks.class)
class NettyContractTest {
    @Test
    void runsOnTheNettyThatTheBuildMeant() {
        assertThat(Version.identify().values())
                .isNotEmpty()
                .allSatisfy(version ->
                        assertThat(version.artifactVersion()).startsWith(System.getProperty("netty.expected", "4.1.")));
    }

    @Nested
    class Streamed extends ServerContract {
        @Override
        protected Server startServer(Map<String, String> settings) {
            return NettyServer.start(
                    settings,
                    time,
                    (pipeline, gate) -> pipeline.addLast(
                            new HttpServerCodec(),
                            new HttpServerKeepAliveHandler(),
                            new LoadlineHandler(gate, loop -> 0),
                            new AppHandler(app)));
        }
    }

    @Nested
    class AggregatedAfter extends ServerContract {
        @Override
        protected Server startServer(Map<String, String> settings) {
            return NettyServer.start(
                    settings,
                    time,
                    (pipeline, gate) -> pipeline.addLast(
                            new HttpServerCodec(),
                            new HttpServerKeepAliveHandler(),
                            new LoadlineHandler(gate, loop -> 0),
                            new HttpObjectAggregator(1 << 20),
                            new AppHandler(app)));
        }
    }
}
