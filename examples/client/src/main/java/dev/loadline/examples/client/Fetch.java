package dev.loadline.examples.client;

import dev.loadline.core.Deadline;
import dev.loadline.core.Priority;
import dev.loadline.core.RequestContext;
import dev.loadline.retry.Caller;
import dev.loadline.retry.LoadlineHttpClient;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** Prints what a URL answers within five seconds, retrying where that is safe and welcome. */
public final class Fetch {
    private Fetch() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length != 1) {
            throw new IllegalArgumentException("give one URL");
        }
        System.out.println(fetch(URI.create(args[0]), Duration.ofSeconds(5)));
    }

    static String fetch(URI url, Duration patience) throws IOException, InterruptedException {
        HttpClient http = LoadlineHttpClient.wrap(
                HttpClient.newHttpClient(), Caller.builder().build());
        try (var scope = RequestContext.of(Priority.LOW)
                .withDeadline(Deadline.after(patience))
                .enter()) {
            return http.send(HttpRequest.newBuilder(url).build(), HttpResponse.BodyHandlers.ofString())
                    .body();
        }
    }
}
