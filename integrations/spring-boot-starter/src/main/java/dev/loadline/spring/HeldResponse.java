package dev.loadline.spring;

import dev.loadline.core.Headers;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ResponseCookie;
import org.springframework.http.ZeroCopyHttpOutputMessage;
import org.springframework.http.server.reactive.AbstractServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.http.server.reactive.ServerHttpResponseDecorator;
import org.springframework.util.MultiValueMap;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The response as the handler sees it. Its status, headers and cookies reach the real one only when it commits, so until then
 * Loadline can answer from another thread, and whatever the handler writes after that is dropped.
 */
class HeldResponse extends AbstractServerHttpResponse {
    private final ServerHttpResponse real;
    private final BooleanSupplier claim;
    private final Queue<Supplier<? extends Mono<Void>>> commitActions = new ConcurrentLinkedQueue<>();
    private volatile boolean headOnly;
    private volatile boolean claimed;

    /** From then on this response only stands for the real one. */
    private volatile boolean handedOver;

    private HeldResponse(ServerHttpResponse real, BooleanSupplier claim) {
        super(real.bufferFactory());
        this.real = real;
        this.claim = claim;

        setStatusCode(real.getStatusCode());
        Messages.copy(real.getHeaders(), getHeaders(), Headers.REJECTED);
    }

    /**
     * Takes over the real response's status and headers.
     *
     * @param claim asked once, on committing; false if the real response is no longer the handler's
     *
     */
    static HeldResponse over(ServerHttpResponse real, BooleanSupplier claim) {
        return real instanceof ZeroCopyHttpOutputMessage files
                ? new WithFiles(real, files, claim)
                : new HeldResponse(real, claim);
    }

    int status() {
        HttpStatusCode status = getStatusCode();
        return status == null ? 200 : status.value();
    }

    /** Whether the handler has completed the response without a body. */
    boolean isHeadOnly() {
        return headOnly;
    }

    /** Unless this is committed, passes on all that it holds, and leaves the real response open for error handlers and outer filters. */
    void handOver() {
        if (!isCommitted()) {
            applyStatusCode();
            applyHeaders();
            applyCookies();
            handedOver = claimed;
            if (claimed) {
                commitActions.forEach(real::beforeCommit);
            }
        }
    }

    @Override
    public void beforeCommit(Supplier<? extends Mono<Void>> action) {
        commitActions.add(action);
        super.beforeCommit(() -> {
            commitActions.remove(action);
            return action.get();
        });
    }

    @Override
    public @Nullable HttpStatusCode getStatusCode() {
        return handedOver ? real.getStatusCode() : super.getStatusCode();
    }

    @Override
    public HttpHeaders getHeaders() {
        return handedOver ? real.getHeaders() : super.getHeaders();
    }

    @Override
    public MultiValueMap<String, ResponseCookie> getCookies() {
        return handedOver ? real.getCookies() : super.getCookies();
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals") // Spring's signature.
    public <T> T getNativeResponse() {
        return ServerHttpResponseDecorator.getNativeResponse(real);
    }

    @Override
    protected void applyStatusCode() {
        claimed = claim.getAsBoolean() && !real.isCommitted();

        if (claimed) {
            real.setStatusCode(getStatusCode());
        }
    }

    /** Relayed from another service, {@code Loadline-Rejected} would claim that this handler never ran. */
    @Override
    protected void applyHeaders() {
        if (claimed) {
            Messages.copy(getHeaders(), real.getHeaders(), Headers.REJECTED);
        }
    }

    @Override
    protected void applyCookies() {
        if (claimed) {
            getCookies().values().forEach(cookies -> cookies.forEach(real::addCookie));
        }
    }

    @Override
    public Mono<Void> setComplete() {
        headOnly = true;
        return handedOver ? real.setComplete() : super.setComplete().then(ifClaimed(real::setComplete, Flux.empty()));
    }

    @Override
    protected Mono<Void> writeWithInternal(Publisher<? extends DataBuffer> body) {
        return ifClaimed(() -> real.writeWith(body), body);
    }

    @Override
    protected Mono<Void> writeAndFlushWithInternal(Publisher<? extends Publisher<? extends DataBuffer>> body) {
        return ifClaimed(() -> real.writeAndFlushWith(body), Flux.<DataBuffer>concat(body));
    }

    /** Otherwise the body is cancelled, after the first buffer, which has already been made. */
    final Mono<Void> ifClaimed(Supplier<Mono<Void>> write, Publisher<? extends DataBuffer> body) {
        return Mono.defer(() -> claimed
                ? write.get()
                : Flux.from(body).next().doOnNext(HeldResponse::release).then());
    }

    /** A reference to Spring's method would name the class that it has since moved to. */
    private static void release(DataBuffer buffer) {
        DataBufferUtils.release(buffer);
    }

    private static final class WithFiles extends HeldResponse implements ZeroCopyHttpOutputMessage {
        private final ZeroCopyHttpOutputMessage files;

        WithFiles(ServerHttpResponse real, ZeroCopyHttpOutputMessage files, BooleanSupplier claim) {
            super(real, claim);
            this.files = files;
        }

        @Override
        public Mono<Void> writeWith(Path file, long position, long count) {
            return doCommit(() -> ifClaimed(() -> files.writeWith(file, position, count), Flux.empty()));
        }
    }
}
