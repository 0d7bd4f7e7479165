package dev.loadline.examples.shop;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@RestController
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
class ReactiveController {
    private final Catalog catalog;
    private final WebClient warehouse;

    ReactiveController(Catalog catalog, WebClient.Builder clients, Warehouse warehouse) {
        this.catalog = catalog;
        this.warehouse = clients.baseUrl(warehouse.url()).build();
    }

    @PostMapping("/checkout")
    Mono<String> checkout(@RequestParam int product) {
        return warehouse
                .get()
                .uri("/stock/{product}", product)
                .retrieve()
                .toBodilessEntity()
                .then(blocking(() -> catalog.order(product)));
    }

    @GetMapping("/recommendations")
    Mono<String> recommendations() {
        return blocking(catalog::recommend);
    }

    @GetMapping("/orders/{id}")
    Mono<String> order(@PathVariable long id) {
        return blocking(() -> catalog.describe(id));
    }

    @GetMapping(path = "/offers", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> offers() {
        return Flux.interval(Duration.ZERO, Duration.ofSeconds(1))
                .onBackpressureLatest()
                .map(number -> "offer " + number);
    }

    private static Mono<String> blocking(Callable<String> query) {
        return Mono.fromCallable(query).subscribeOn(Schedulers.boundedElastic());
    }
}
