package dev.loadline.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.loadline.limiter.Limit;
import dev.loadline.shedding.Gate;
import dev.loadline.testkit.ServerFixture;
import dev.loadline.testkit.Wire;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way to read a body or to write one, under a limit of one that passes for adaptive. */
abstract class SlowClientCases extends ServerFixture {
    private static final String PARTS = "--b\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\nhello\r\n--b--\r\n";

    @TempDir
    Path scratch;

    private Deployment.Handler handler;

    abstract Container container();

    @Override
    protected Server startServer(Map<String, String> settings) throws Exception {
        Gate gate = Gate.builder()
                .limitAlgorithm(() -> new Limit() {
                    @Override
                    public int current() {
                        return 1;
                    }

                    @Override
                    public boolean needsEveryCall() {
                        return true;
                    }
                })
                .time(time, new Random(1))
                .build();
        return Deployment.start(container(), scratch, gate, handler, new LoadlineFilter(gate));
    }

    private void awaitAside() {
        await(() -> {
            time.advance(Duration.ofMillis(1));
            return load().equals(new Load(0, 0, 1, 0));
        });
    }

    private static String read(HttpServletRequest request) throws IOException, ServletException {
        return switch (request.getPathInfo()) {
            case "/stream" -> new String(request.getInputStream().readNBytes(request.getContentLength()), UTF_8);
            case "/reader" -> request.getReader().lines().collect(Collectors.joining());
            case "/line" -> request.getReader().readLine();
            case "/chars" -> {
                StringBuilder text = new StringBuilder();
                while (text.length() < request.getContentLength()) {
                    text.append((char) request.getReader().read());
                }
                yield text.toString();
            }
            case "/form" -> request.getParameter("a");
            default -> new String(request.getPart("a").getInputStream().readAllBytes(), UTF_8);
        };
    }

    @ParameterizedTest
    @CsvSource({
        "/stream, text/plain, hello",
        "/reader, text/plain, hello",
        "/line, text/plain, hello",
        "/chars, text/plain, hello",
        "/form, application/x-www-form-urlencoded, a=hello",
        "/parts, multipart/form-data; boundary=b,"
    })
    void anUploadHoldsNoSlotUntilItHasCome(String path, String type, String text) throws Exception {
        handler = (request, response) -> response.getWriter().print(read(request) + " " + load().inFlight());
        start();
        String body = text == null ? PARTS : text;
        Wire wire = send("POST " + path, "Content-Type: " + type, "Content-Length: " + body.length())
                .send(body.substring(0, 3));
        awaitAside();
        assertThat(wire.send(body.substring(3)).read().body()).isEqualTo("hello 1");
    }

    /** Nothing tells the filter that this line is the last. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aHandlerThatStopsReadingTakesASlotAgain(boolean chunked) throws Exception {
        handler = (request, response) -> {
            String line = request.getReader().readLine();
            await(() -> {
                time.advance(Duration.ofMillis(1));
                return load().inFlight() == 1;
            });
            response.getWriter().print(line);
        };
        start();
        Wire wire = send("POST /a", chunked ? "Transfer-Encoding: chunked" : "Content-Length: 7")
                .send(chunked ? "7\r\nhel" : "hel");
        awaitAside();
        assertThat(wire.send(chunked ? "lo\r\n\r\n0\r\n\r\n" : "lo\r\n").read().body())
                .isEqualTo("hello");
    }

    @Test
    void anUploadOfManyLinesStaysAsideBetweenThem() throws Exception {
        CompletableFuture<Load> afterFirstLine = new CompletableFuture<>();
        handler = (request, response) -> {
            String first = request.getReader().readLine();
            afterFirstLine.complete(load());
            response.getWriter().print(first + request.getReader().readLine() + " " + load().inFlight());
        };
        start();
        Wire wire = send("POST /a", "Content-Length: 7").send("he");
        awaitAside();
        wire.send("l\n");
        assertThat(afterFirstLine.join().inFlight()).isZero();
        assertThat(wire.send("lo\n").read().body()).isEqualTo("hello 1");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void aNonBlockingUploadHoldsNoSlotUntilItHasCome(int early) throws Exception {
        handler = (request, response) -> {
            AsyncContext async = request.startAsync();
            ServletInputStream in = request.getInputStream();
            StringBuilder text = new StringBuilder();
            in.setReadListener(new ReadListener() {
                @Override
                public void onDataAvailable() throws IOException {
                    for (int next; in.isReady() && (next = in.read()) >= 0; ) {
                        text.append((char) next);
                    }
                }

                @Override
                public void onAllDataRead() throws IOException {
                    response.getWriter().print(text + " " + load().inFlight());
                    async.complete();
                }

                @Override
                public void onError(Throwable failure) {
                    async.complete();
                }
            });
        };
        start();
        Wire wire = send("POST /a", "Content-Length: 5").send("hello".substring(0, early));
        awaitAside();
        assertThat(wire.send("hello".substring(early)).read().body()).isEqualTo("hello 1");
    }

    @Test
    void aNonBlockingResponseThatIsNotReadHoldsNoSlot() throws Exception {
        CompletableFuture<Void> stalled = new CompletableFuture<>();
        handler = (request, response) -> {
            AsyncContext async = request.startAsync();
            ServletOutputStream out = response.getOutputStream();
            out.setWriteListener(new WriteListener() {
                @Override
                public void onWritePossible() throws IOException {
                    while (out.isReady()) {
                        out.write(new byte[8192]);
                    }
                    stalled.complete(null);
                }

                @Override
                public void onError(Throwable failure) {
                    async.complete();
                }
            });
        };
        start();
        Wire wire = send("GET /a");
        stalled.join();
        awaitAside();
        wire.abort();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aResponseThatIsNotReadHoldsNoSlot(boolean asText) throws Exception {
        String line = "x".repeat(8192);
        handler = (request, response) -> {
            while (!asText || !response.getWriter().checkError()) {
                if (asText) {
                    response.getWriter().println(line);
                } else {
                    response.getOutputStream().println(line);
                }
            }
        };
        start();
        Wire wire = send("GET /a");
        awaitAside();
        wire.abort();
    }
}
