package dev.loadline.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

class WebFluxTest extends StarterCases {
    WebFluxTest() {
        super("netty");
    }

    @Test
    void aWebSocketHoldsNoSlotAndOutlivesTheDeadline() throws Exception {
        start(ONE_AT_A_TIME, NO_QUEUE, "loadline.deadline.default=1m", "loadline.streams.max-open=1");
        CompletableFuture<String> echoed = new CompletableFuture<>();
        WebSocket socket = HttpClient.newHttpClient()
                .newWebSocketBuilder()
                .buildAsync(URI.create("ws://127.0.0.1:" + port() + "/socket"), new WebSocket.Listener() {
                    @Override
                    public CompletionStage<?> onText(WebSocket from, CharSequence text, boolean last) {
                        echoed.complete(text.toString());
                        return null;
                    }
                })
                .get();
        assertThat(call("GET /orders/7").status()).isEqualTo(200);
        assertThat(call("GET /empty", "Upgrade: h2c").status())
                .as("an offer that was not taken up is no stream")
                .isEqualTo(200);
        time.advance(Duration.ofMinutes(2));
        socket.sendText("hello", true).get();
        assertThat(echoed.get()).isEqualTo("hello default normal none");
        socket.abort();
    }

    @Test
    void aFilterSeesTheStatusThatAnErrorHandlerChose() throws Exception {
        start();
        assertThat(call("GET /nowhere").header("Stamp")).isEqualTo("404");
    }
}
