package dev.loadline.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.shedding.status.StatusView;
import org.springframework.boot.actuate.endpoint.Producible;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.util.MimeType;
import org.springframework.util.MimeTypeUtils;

/** The status view as an Actuator endpoint: the page for a browser, and otherwise JSON. */
@WebEndpoint(id = LoadlineEndpoint.ID)
final class LoadlineEndpoint {
    static final String ID = "loadline";

    private final StatusView view;

    /** Of those that a client accepts, Actuator picks the last. */
    enum Format implements Producible<Format> {
        JSON,
        PAGE;

        @Override
        public MimeType getProducedMimeType() {
            return this == JSON ? MimeTypeUtils.APPLICATION_JSON : MimeTypeUtils.TEXT_HTML;
        }

        @Override
        public boolean isDefault() {
            return this == JSON;
        }
    }

    LoadlineEndpoint(StatusView view) {
        this.view = view;
    }

    @ReadOperation(producesFrom = Format.class)
    WebEndpointResponse<byte[]> read(Format format) {
        return new WebEndpointResponse<>((format == Format.JSON ? view.json() : view.page()).getBytes(UTF_8), format);
    }
}
