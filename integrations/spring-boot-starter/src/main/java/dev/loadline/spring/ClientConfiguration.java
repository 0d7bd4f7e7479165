package dev.loadline.spring;

import dev.loadline.retry.Caller;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.boot.http.client.HttpComponentsClientHttpRequestFactoryBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.WebClient;

/**
 * Gives the caller to the clients that are beans, or are made from Boot's builders. An interceptor makes Spring buffer every
 * request's body, so nothing is installed unless the settings name a host.
 */
@Configuration(proxyBeanMethods = false)
@Conditional(ClientConfiguration.MayNameHosts.class)
class ClientConfiguration {
    static final class MayNameHosts implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return LoadlineProperties.of(context.getEnvironment()).mayNameHosts();
        }
    }

    /** Leaves out mocks, and what we have wrapped already. */
    private static boolean isSpringsOwn(Object client) {
        return client.getClass().getName().matches("org\\.springframework\\.[a-z.]+\\.\\w+");
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RestClient.class)
    @SuppressWarnings({"deprecation", "removal"}) // RestTemplate is what many applications have.
    static class Blocking {
        @Bean
        static BeanPostProcessor loadlineRestClients(ObjectProvider<Caller> caller) {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    if (bean instanceof RestTemplate template) {
                        return RestClients.install(template, caller.getObject());
                    } else if (bean instanceof RestClient.Builder builder && isSpringsOwn(bean)) {
                        return RestClients.watch(builder, caller.getObject());
                    } else if (bean instanceof RestClient client && isSpringsOwn(bean)) {
                        return RestClients.watch(client.mutate(), caller.getObject())
                                .build();
                    }
                    return bean;
                }
            };
        }

        @Bean
        static BeanDefinitionRegistryPostProcessor loadlineRestTemplateBuilders(ObjectProvider<Caller> caller) {
            return Customizers.of(
                    RestTemplate.class,
                    template -> RestClients.install(template, caller.getObject()),
                    "restclient.RestTemplateCustomizer",
                    "web.client.RestTemplateCustomizer");
        }

        /** Boot 4 makes the builders of HTTP service interfaces without their being beans. */
        @Bean
        static BeanDefinitionRegistryPostProcessor loadlineRestClientBuilders(ObjectProvider<Caller> caller) {
            return Customizers.of(
                    RestClient.Builder.class,
                    builder -> RestClients.install(builder, caller.getObject()),
                    "restclient.RestClientCustomizer");
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({HttpClientBuilder.class, ClientHttpRequestFactoryBuilder.class})
    static class Apache {
        @Bean
        static BeanDefinitionRegistryPostProcessor loadlineApacheTransport() {
            return Customizers.of(
                    ClientHttpRequestFactoryBuilder.class,
                    builder -> builder instanceof HttpComponentsClientHttpRequestFactoryBuilder apache
                            ? apache.withHttpClientCustomizer(ApacheTransport::install)
                            : builder,
                    "http.client.autoconfigure.ClientHttpRequestFactoryBuilderCustomizer",
                    "autoconfigure.http.client.ClientHttpRequestFactoryBuilderCustomizer");
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(WebClient.class)
    static class Reactive {
        @Bean
        static BeanPostProcessor loadlineWebClients(ObjectProvider<Caller> caller) {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    if (bean instanceof WebClient.Builder builder && isSpringsOwn(bean)) {
                        return ReactiveCalls.install(builder, caller.getObject());
                    }
                    return bean instanceof WebClient client && isSpringsOwn(bean)
                            ? ReactiveCalls.install(client.mutate(), caller.getObject())
                                    .build()
                            : bean;
                }
            };
        }

        @Bean
        static BeanDefinitionRegistryPostProcessor loadlineWebClientBuilders(ObjectProvider<Caller> caller) {
            return Customizers.of(
                    WebClient.Builder.class,
                    builder -> ReactiveCalls.install(builder, caller.getObject()),
                    "webclient.WebClientCustomizer");
        }
    }
}
