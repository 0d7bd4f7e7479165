package dev.loadline.spring;

import static java.util.Objects.requireNonNull;

import dev.loadline.core.SettingsFile;
import dev.loadline.retry.Caller;
import dev.loadline.retry.CallerBuilder;
import dev.loadline.retry.metrics.CallerMetrics;
import dev.loadline.shedding.Gate;
import dev.loadline.shedding.GateBuilder;
import dev.loadline.shedding.metrics.GateMetrics;
import dev.loadline.shedding.status.StatusView;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/**
 * Makes a {@link Gate} and a {@link Caller} from the properties under {@code loadline}, and fits them into the application.
 * A bean of type {@link GateCustomizer} or {@link CallerCustomizer} can plug code in.
 */
@AutoConfiguration
@Import({
    ServletConfiguration.class,
    ReactiveConfiguration.class,
    ClientConfiguration.class,
    ContextConfiguration.class,
    JdbcConfiguration.class
})
public final class LoadlineAutoConfiguration {
    LoadlineAutoConfiguration() {}

    @Bean
    LoadlineProperties loadlineProperties(Environment environment) {
        return LoadlineProperties.of(environment);
    }

    @Bean
    @Lazy(false)
    Gate loadlineGate(LoadlineProperties properties, ObjectProvider<GateCustomizer> plugIns) {
        GateBuilder builder = Gate.builder().settings(properties.settings());
        plugIns.orderedStream().forEach(plugIn -> plugIn.customize(builder));
        return builder.build();
    }

    @Bean
    @Lazy(false)
    Caller loadlineCaller(LoadlineProperties properties, ObjectProvider<CallerCustomizer> plugIns) {
        CallerBuilder builder = Caller.builder().settings(properties.settings());
        plugIns.orderedStream().forEach(plugIn -> plugIn.customize(builder));
        return builder.build();
    }

    @Bean
    @Lazy(false)
    @ConditionalOnProperty("loadline." + SettingsFile.KEY)
    SettingsFile loadlineSettingsFile(LoadlineProperties properties, Gate gate, Caller caller) {
        return SettingsFile.watch(Path.of(requireNonNull(properties.file()).strip()), gate, caller);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterRegistry.class)
    static class Meters {
        @Bean
        GateMetrics loadlineGateMetrics(Gate gate) {
            return new GateMetrics(gate);
        }

        @Bean
        CallerMetrics loadlineCallerMetrics(Caller caller) {
            return new CallerMetrics(caller);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class Actuator {
        @Bean
        @Lazy(false)
        @ConditionalOnAvailableEndpoint
        LoadlineEndpoint loadlineEndpoint(Gate gate, Caller caller, ObjectProvider<SettingsFile> file) {
            StatusView view = new StatusView(gate).show("destinations", caller::snapshots);
            file.ifUnique(watched -> view.show("settings file", () -> List.of(watched.state())));
            return new LoadlineEndpoint(view);
        }
    }
}
