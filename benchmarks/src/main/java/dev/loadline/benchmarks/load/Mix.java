package dev.loadline.benchmarks.load;

import static dev.loadline.core.internal.Checks.require;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.loadline.core.internal.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the requests to send, from the command line or a properties file. */
final class Mix {
    private static final Pattern HEADER = Pattern.compile("[\\w!#$%&'*+.^`|~-]+ *:[\\t -~]*");

    private Mix() {}

    private static final class Draft {
        @Nullable
        String method;

        @Nullable
        String path;

        String body = "";
        List<String> headers = List.of();
        double weight = 1;
    }

    /** Each request also gets the common headers. */
    static List<Plan.Endpoint> read(Path file, List<String> commonHeaders) {
        Map<String, Draft> drafts = new TreeMap<>();
        Function<String, Draft> draft = name -> drafts.computeIfAbsent(name, unused -> new Draft());
        new Settings()
                .namedKey("requests.NAME.path", (name, value) -> draft.apply(name).path = value)
                .namedKey("requests.NAME.method", (name, value) -> draft.apply(name).method = value)
                .verbatimKey("requests.NAME.body", (name, value) -> draft.apply(name).body = value)
                .namedKey("requests.NAME.headers", (name, value) -> draft.apply(name).headers = headers(value))
                .namedKey("requests.NAME.weight", (name, value) -> draft.apply(name).weight = Settings.integer(value))
                .apply(Settings.read(file));
        require(!drafts.isEmpty(), file + " has no requests; write for example requests.home.path=/");
        List<Plan.Endpoint> mix = new ArrayList<>();
        drafts.forEach((name, request) -> {
            require(request.path != null, "requests." + name + ".path is missing");
            require(request.weight > 0, "requests." + name + ".weight must be at least 1");
            List<String> headers = Stream.concat(commonHeaders.stream(), request.headers.stream())
                    .toList();
            mix.add(endpoint(
                    name, request.method, requireNonNull(request.path), headers, request.body, request.weight));
        });
        return mix;
    }

    private static List<String> headers(String value) {
        require(!value.matches(".*, *[A-Za-z-]+: .*"), "separate headers by |, not by commas");
        return List.of(value.split(" *\\| *"));
    }

    /** Without a method, a request with a body is a POST. */
    static Plan.Endpoint endpoint(
            String name, @Nullable String method, String path, List<String> headers, String body, double weight) {
        String verb =
                requireNonNullElse(method, body.isEmpty() ? "GET" : "POST").toUpperCase(Locale.ROOT);
        require(verb.matches("[A-Z-]+"), "'" + method + "' is not an HTTP method");
        require(path.startsWith("/"), "the path '" + path + "' must start with '/'");
        require(path.matches("[!-~]*"), "the path '" + path + "' must have spaces and non-ASCII percent-encoded");
        headers.forEach(header -> require(
                HEADER.matcher(header).matches(),
                "the header '" + header + "' must be ASCII, in the form 'Name: value'"));
        return new Plan.Endpoint(name, verb, path, headers, body, weight);
    }
}
