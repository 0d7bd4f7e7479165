package dev.loadline.spring;

import dev.loadline.shedding.Gate;
import java.util.stream.Collectors;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.web.reactive.result.method.RequestMappingInfoHandlerMapping;
import org.springframework.web.server.WebFilter;
import org.springframework.web.util.pattern.PathPattern;

/** The filters and the controllers of WebFlux. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
class ReactiveConfiguration {
    @Bean
    HandlerTable loadlineHandlers() {
        return new HandlerTable();
    }

    @Bean
    HandlerScan loadlineHandlerScan(ApplicationContext context, Gate gate, HandlerTable table) {
        return new HandlerScan(
                context,
                gate,
                table,
                "",
                () -> context.getBeanProvider(RequestMappingInfoHandlerMapping.class).stream()
                        .flatMap(mapping -> mapping.getHandlerMethods().entrySet().stream())
                        .map(entry -> new HandlerScan.Mapped(
                                entry.getKey().getPatternsCondition().getPatterns().stream()
                                        .map(PathPattern::getPatternString)
                                        .collect(Collectors.toSet()),
                                entry.getKey().getMethodsCondition().getMethods(),
                                entry.getKey().getProducesCondition().getProducibleMediaTypes(),
                                entry.getValue())));
    }

    @Bean
    @Order(Ordered.HIGHEST_PRECEDENCE + 10)
    WebFilter loadlineFilter(Gate gate, HandlerTable handlers, ApplicationContext context) {
        ReactiveCors cors = new ReactiveCors(context);
        return (exchange, chain) ->
                ReactiveExchange.filter(gate, cors, Connection.of(exchange), handlers, exchange, chain);
    }

    @Bean
    @Order(Ordered.LOWEST_PRECEDENCE)
    WebFilter loadlinePrincipalQuotaFilter() {
        return ReactiveExchange::identify;
    }
}
