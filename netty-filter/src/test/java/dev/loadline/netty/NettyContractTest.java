package dev.loadline.netty;

import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.testkit.ServerContract;
import io.netty.channel.ChannelHandler;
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

    abstract static class Contract extends ServerContract {
        /** What stands between Loadline and the application. */
        abstract ChannelHandler[] between();

        @Override
        protected Server startServer(Map<String, String> settings) {
            return NettyServer.start(
                    settings,
                    time,
                    (pipeline, gate) -> pipeline.addLast(
                                    new HttpServerCodec(),
                                    new HttpServerKeepAliveHandler(),
                                    new LoadlineHandler(gate, loop -> 0))
                            .addLast(between())
                            .addLast(new AppHandler(app)));
        }
    }

    @Nested
    class Streamed extends Contract {
        @Override
        ChannelHandler[] between() {
            return new ChannelHandler[0];
        }
    }

    @Nested
    class AggregatedAfter extends Contract {
        @Override
        ChannelHandler[] between() {
            return new ChannelHandler[] {new HttpObjectAggregator(1 << 20)};
        }
    }
}
