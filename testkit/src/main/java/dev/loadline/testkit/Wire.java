package dev.loadline.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An HTTP/1.1 connection to a loopback port that sends exactly the bytes it is given, which no real client will. */
public final class Wire implements AutoCloseable {
    private final Socket socket;
    private final InputStream in;

    /** Header names are matched in any letter case. */
    public record Response(int status, Map<String, String> headers, String body) {
        public @Nullable String header(String name) {
            return headers.get(name);
        }
    }

    public Wire(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(20_000);
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream());
    }

    /** The head of a request, from a line such as {@code GET /path} and whole header lines. */
    public static String request(String methodAndTarget, String... headers) {
        return methodAndTarget + " HTTP/1.1\r\nHost: localhost\r\n"
                + Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining()) + "\r\n";
    }

    public Wire send(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
        return this;
    }

    public Response read() throws IOException {
        Response head = readHead();
        StringBuilder body = new StringBuilder();
        String length = head.header("Content-Length");
        if (length != null) {
            body.append(text(Integer.parseInt(length)));
        } else if ("chunked".equalsIgnoreCase(head.header("Transfer-Encoding"))) {
            for (int size = -1; size != 0; line()) {
                size = Integer.parseInt(line(), 16);
                body.append(text(size));
            }
        } else if (head.status() >= 200) {
            body.append(rest());
        }
        return new Response(head.status(), head.headers(), body.toString());
    }

    /** Reads up to the body. */
    public Response readHead() throws IOException {
        int status = Integer.parseInt(line().split(" ", -1)[1]);
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String line = line(); !line.isEmpty(); line = line()) {
            String[] parts = line.split(":", 2);
            headers.merge(parts[0], parts[1].strip(), (first, next) -> first + "," + next);
        }
        return new Response(status, headers, "");
    }

    /** Everything until the server closes the connection. */
    public String rest() throws IOException {
        return new String(in.readAllBytes(), UTF_8);
    }

    private String text(int bytes) throws IOException {
        return new String(in.readNBytes(bytes), UTF_8);
    }

    private String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c = in.read(); c != '\n'; c = in.read()) {
            if (c < 0) {
                throw new EOFException("the server closed the connection");
            }
            line.append((char) c);
        }
        return line.toString().strip();
    }

    /** Closes with a reset instead of an orderly end. */
    public void abort() throws IOException {
        socket.setSoLinger(true, 0);
        close();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
