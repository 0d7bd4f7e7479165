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
import org.springframework.web.client.RestClient;
import reactor.core.publisher.Flux;

@RestController
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
class MvcController {
    private final Catalog catalog;
    private final RestClient warehouse;

    MvcController(Catalog catalog, RestClient.Builder clients, Warehouse warehouse) {
        this.catalog = catalog;
        this.warehouse = clients.baseUrl(warehouse.url()).build();
    }

    @PostMapping("/checkout")
    String checkout(@RequestParam int product) {
        warehouse.get().uri("/stock/{product}", product).retrieve().toBodilessEntity();
        return catalog.order(product);
    }

    @GetMapping("/recommendations")
    String recommendations() {
        return catalog.recommend();
    }

    @GetMapping("/orders/{id}")
    Callable<String> order(@PathVariable long id) {
        return () -> catalog.describe(id);
    }

    @GetMapping(path = "/offers", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<String> offers() {
        return Flux.interval(Duration.ZERO, Duration.ofSeconds(1))
                .onBackpressureLatest()
                .map(number -> "offer " + number);
    }
}
