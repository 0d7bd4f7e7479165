package dev.loadline.examples.manual;

import static jakarta.servlet.DispatcherType.ASYNC;
import static jakarta.servlet.DispatcherType.REQUEST;

import dev.loadline.apache.LoadlineApache;
import dev.loadline.backpressure.PriorityExecutor;
import dev.loadline.backpressure.RefreshingCache;
import dev.loadline.backpressure.SingleFlight;
import dev.loadline.consumer.Audit;
import dev.loadline.consumer.HttpPush;
import dev.loadline.consumer.LoadlineConsumer;
import dev.loadline.consumer.Source;
import dev.loadline.consumer.metrics.ConsumerMetrics;
import dev.loadline.core.Priority;
import dev.loadline.core.SettingsFile;
import dev.loadline.grpc.LoadlineGrpc;
import dev.loadline.kafka.KafkaSource;
import dev.loadline.netty.LoadlineHandler;
import dev.loadline.nettyclient.LoadlineNettyClient;
import dev.loadline.okhttp.LoadlineOkHttp;
import dev.loadline.retry.Caller;
import dev.loadline.retry.LoadlineHttpClient;
import dev.loadline.routing.Shard;
import dev.loadline.servlet.LoadlineFilter;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.Mode;
import dev.loadline.shedding.status.StatusServer;
import dev.loadline.shedding.status.StatusView;
import dev.loadline.spring.Loadline;
import io.grpc.ManagedChannelBuilder;
import io.grpc.ServerBuilder;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.pool.ChannelPool;
import io.netty.channel.pool.ChannelPoolMap;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import okhttp3.OkHttpClient;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.springframework.web.bind.annotation.PostMapping;

/** The manual's code that is in no other example. The abstract methods and the interfaces stand for the reader's own. */
@SuppressWarnings("UnusedVariable")
abstract class Snippets {
    record Price(long cents) {
        static final Price UNKNOWN = new Price(-1);
    }

    interface Report {}

    interface Receipt {}

    interface Prices {
        Price lookUp(String sku);

        CompletableFuture<Price> lookUpAsync(String sku);
    }

    interface Payments {
        CompletableFuture<Receipt> charge(String order);
    }

    abstract Report buildReport();

    abstract Receipt pay();

    abstract ChannelHandler yourStreamHandler();

    void overview(ServletContext servletContext, ChannelPipeline pipeline, ChannelHandler yourHandler)
            throws InterruptedException {
        // Gate is in dev.loadline.shedding, Priority in .core, and the adapters in .servlet and .netty.
        Gate gate = Gate.builder()
                .route("checkout", route -> route.path("/checkout/**").priority(Priority.CRITICAL))
                .build();

        // Tomcat, Jetty or Undertow
        FilterRegistration.Dynamic filter = servletContext.addFilter("loadline", new LoadlineFilter(gate));
        filter.setAsyncSupported(true);
        filter.addMappingForUrlPatterns(EnumSet.of(REQUEST, ASYNC), false, "/*");

        // Netty, for each connection
        pipeline.addLast(
                new HttpServerCodec(), new LoadlineHandler(gate), new HttpObjectAggregator(65536), yourHandler);

        // Any other work
        Report report = gate.call(Priority.LOW, () -> buildReport());

        // The way out, in dev.loadline.retry: deadlines, safe retries and a breaker
        HttpClient http = LoadlineHttpClient.wrap(
                HttpClient.newHttpClient(), Caller.builder().build());
    }

    void netty(Gate gate, ChannelPipeline pipeline, ChannelHandler yourHandler) {
        // HTTP/1.1
        pipeline.addLast(
                new HttpServerCodec(),
                new HttpServerKeepAliveHandler(),
                new LoadlineHandler(gate),
                new HttpObjectAggregator(65536),
                yourHandler);

        // HTTP/2: one for each stream. It also works behind Http2StreamFrameToHttpObjectCodec.
        pipeline.addLast(
                Http2FrameCodecBuilder.forServer().build(), new Http2MultiplexHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel stream) {
                        stream.pipeline().addLast(new LoadlineHandler(gate), yourStreamHandler());
                    }
                }));
    }

    void clients(
            ChannelPoolMap<InetSocketAddress, ChannelPool> channelPools,
            Prices prices,
            Payments payments,
            String sku,
            String order)
            throws Exception {
        Caller caller = Caller.builder().propagateTo("*.internal").build();

        HttpClient jdk = LoadlineHttpClient.wrap(HttpClient.newHttpClient(), caller);
        OkHttpClient ok = LoadlineOkHttp.wrap(new OkHttpClient(), caller);
        CloseableHttpClient apache =
                LoadlineApache.wrap(HttpClients.custom(), caller).build(); // or HttpAsyncClients
        LoadlineNettyClient netty = new LoadlineNettyClient(channelPools, caller);

        Price price = caller.to("prices").repeatable().call(() -> prices.lookUp(sku), failure -> Price.UNKNOWN);
        CompletableFuture<Receipt> receipt = caller.to("payments").callAsync(() -> payments.charge(order));
    }

    void sharing(Prices prices) {
        ExecutorService workers = new PriorityExecutor(8, 1000);
        SingleFlight<String, Price> lookUps = new SingleFlight<>(sku -> prices.lookUpAsync(sku));
        RefreshingCache<String, Price> cache =
                new RefreshingCache<>(10_000, Duration.ofMinutes(1), sku -> prices.lookUpAsync(sku));
    }

    @PostMapping("/checkout")
    @Loadline(priority = Priority.CRITICAL, timeout = "2s")
    Receipt checkout() {
        return pay();
    }

    void grpc(Gate gate, Caller caller, ServerBuilder<?> serverBuilder, ManagedChannelBuilder<?> channelBuilder) {
        serverBuilder.intercept(LoadlineGrpc.server(gate)); // last, so that it runs first
        channelBuilder.intercept(LoadlineGrpc.client(caller));
    }

    void changes(Gate gate, Caller caller) {
        SettingsFile file = SettingsFile.watch(Path.of("/etc/shop/loadline.properties"), gate, caller);

        gate.update(settings -> settings.mode(Mode.OFF));
        caller.update(settings -> settings.enforcing(false));
    }

    void status(Gate gate, Caller caller) throws IOException {
        StatusView view = new StatusView(gate).show("destinations", caller::snapshots);
        StatusServer server = new StatusServer(view, new InetSocketAddress(InetAddress.getLoopbackAddress(), 9090));
    }

    abstract void ship(String customer, String order);

    void consumers(StatusView view, MeterRegistry registry) throws InterruptedException {
        Source orders = KafkaSource.of(Map.of("bootstrap.servers", "localhost:9092", "group.id", "shipping"), "orders");
        // Or: PulsarSource.of(pulsarClient, "shipping", "orders")

        LoadlineConsumer consumer = LoadlineConsumer.from(orders)
                .handler(message -> ship(message.keyText(), message.text()))
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(consumer::close));

        Audit result = LoadlineConsumer.from(orders)
                .handler(message -> ship(message.keyText(), message.text()))
                .replay();

        LoadlineConsumer push = LoadlineConsumer.from(orders)
                .handler(HttpPush.to(URI.create("http://localhost:8080/orders")))
                .start();

        view.show("consumers", () -> List.of(consumer.audit()));
        new ConsumerMetrics(consumer).bindTo(registry);
    }

    interface Store {
        void write(String key, String value, long fence);
    }

    static final class NotMine extends Exception {
        private static final long serialVersionUID = 1;
    }

    abstract String fetch(String server, String key);

    abstract String compute(String key);

    void routing(Caller caller, Shard shard, Store store, String key) throws Exception {
        String page = caller.to("cache").repeatable().callOn(key, server -> fetch(server, key));

        Shard.Claim claim = shard.claim(key).orElseThrow(NotMine::new);
        String result = compute(key);
        if (!claim.isHeld()) {
            throw new NotMine();
        }
        store.write(key, result, claim.fence());
    }
}
