package dev.loadline.pulsar;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.loadline.consumer.Broker;
import dev.loadline.consumer.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import org.apache.bookkeeper.conf.ServerConfiguration;
import org.apache.commons.io.FileUtils;
import org.apache.pulsar.broker.PulsarService;
import org.apache.pulsar.broker.ServiceConfiguration;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.BatcherBuilder;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.apache.pulsar.common.policies.data.ClusterData;
import org.apache.pulsar.common.policies.data.TenantInfo;
import org.apache.pulsar.metadata.bookkeeper.BKCluster;

/** One broker and one bookie. */
final class PulsarBroker implements Broker {
    final PulsarAdmin admin;
    private final Path folder = Files.createTempDirectory("loadline-pulsar");
    private final BKCluster bookies;
    private final PulsarService service;
    private final PulsarClient client;

    public static final class Connector implements Client {
        private PulsarClient client;

        @Override
        public Source source(String address, String topic) throws PulsarClientException {
            client = client == null ? PulsarClient.builder().serviceUrl(address).build() : client;
            return PulsarSource.of(client, topic, topic);
        }
    }

    private final Connector connector = new Connector();

    PulsarBroker() throws Exception {
        String metadata = "memory:" + folder.getFileName();
        ServerConfiguration bookie = new ServerConfiguration();
        bookie.setJournalSyncData(false)
                .setDiskUsageThreshold(0.999f)
                .setDiskUsageWarnThreshold(0.99f)
                .setAllowLoopback(true)
                .setAdvertisedAddress("127.0.0.1");
        bookies = BKCluster.builder()
                .baseServerConfiguration(bookie)
                .metadataServiceUri(metadata)
                .dataDir(folder.toString())
                .numBookies(1)
                .build();

        ServiceConfiguration settings = new ServiceConfiguration();
        settings.setClusterName("test");
        settings.setMetadataStoreUrl(metadata);
        settings.setBindAddress("127.0.0.1");
        settings.setAdvertisedAddress("127.0.0.1");
        settings.setBrokerServicePort(Optional.of(0));
        settings.setWebServicePort(Optional.of(0));
        settings.setManagedLedgerDefaultEnsembleSize(1);
        settings.setManagedLedgerDefaultWriteQuorum(1);
        settings.setManagedLedgerDefaultAckQuorum(1);
        settings.setLoadBalancerEnabled(false);
        settings.setTopicLevelPoliciesEnabled(false);
        settings.setBrokerShutdownTimeoutMs(0);
        service = new PulsarService(settings);
        service.start();

        admin = service.getAdminClient();
        admin.clusters()
                .createCluster(
                        "test",
                        ClusterData.builder()
                                .serviceUrl(service.getWebServiceAddress())
                                .build());
        admin.tenants()
                .createTenant(
                        "public",
                        TenantInfo.builder().allowedClusters(Set.of("test")).build());
        admin.namespaces().createNamespace("public/default", Set.of("test"));
        client = PulsarClient.builder().serviceUrl(address()).build();
        connector.client = client;
    }

    @Override
    public Client client() {
        return connector;
    }

    @Override
    public String address() {
        return service.getBrokerServiceUrl();
    }

    @Override
    public void create(String topic, int partitions) throws Exception {
        admin.topics().createPartitionedTopic(topic, partitions);
        admin.topics().createSubscription(topic, topic, MessageId.earliest);
    }

    @Override
    public void publish(String topic, int count, IntFunction<String> key, IntFunction<String> value) throws Exception {
        try (Producer<byte[]> producer = client.newProducer()
                .topic(topic)
                .batcherBuilder(BatcherBuilder.KEY_BASED)
                .blockIfQueueFull(true)
                .maxPendingMessages(5000)
                .create()) {
            List<CompletableFuture<?>> sent = new ArrayList<>();
            for (int number = 0; number < count; number++) {
                String text = value.apply(number);
                TypedMessageBuilder<byte[]> message = producer.newMessage()
                        .property("number", "" + number)
                        .value(text == null ? null : text.getBytes(UTF_8));
                sent.add((key.apply(number) == null ? message : message.key(key.apply(number))).sendAsync());
                if (count < 10) {
                    // One batch could reorder keys.
                    producer.flush();
                }
            }
            sent.forEach(CompletableFuture::join);
        }
    }

    @Override
    public long unacknowledged(String topic) throws Exception {
        return admin.topics()
                .getPartitionedStats(topic, false, true, false, false)
                .getSubscriptions()
                .get(topic)
                .getMsgBacklog();
    }

    @Override
    public List<Map<String, String>> deadLetters(String topic) throws Exception {
        List<Map<String, String>> letters = new ArrayList<>();
        try (Reader<byte[]> reader = client.newReader()
                .topic(topic + "-" + topic + "-DLQ")
                .startMessageId(MessageId.earliest)
                .create()) {
            while (reader.hasMessageAvailable()) {
                letters.add(reader.readNext().getProperties());
            }
        }
        return letters;
    }

    @Override
    public void pollPlainly(String topic, BooleanSupplier handler) throws Exception {
        try (Consumer<byte[]> consumer =
                client.newConsumer().topic(topic).subscriptionName(topic).subscribe()) {
            for (boolean more = true; more; ) {
                var message = consumer.receive();
                more = handler.getAsBoolean();
                consumer.acknowledge(message);
            }
        }
    }

    @Override
    public void close() throws IOException {
        client.close();
        service.close();
        try {
            bookies.close();
        } catch (Exception e) {
            throw new IOException(e);
        }
        FileUtils.deleteDirectory(folder.toFile());
    }
}
