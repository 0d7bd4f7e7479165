package dev.loadline.spring;

import dev.loadline.core.DeadlineExceededException;
import dev.loadline.core.RequestContext;
import dev.loadline.core.internal.Causes;
import dev.loadline.servlet.AlreadyAnsweredException;
import dev.loadline.servlet.JettyHook;
import dev.loadline.servlet.LoadlineFilter;
import dev.loadline.servlet.PrincipalQuotaFilter;
import dev.loadline.servlet.TomcatHook;
import dev.loadline.servlet.UndertowHook;
import dev.loadline.shedding.Gate;
import io.undertow.servlet.api.DeploymentInfo;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletRequest;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.catalina.connector.Connector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.Environment;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.config.annotation.AsyncSupportConfigurer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/** The filters, the container's hook and, with MVC, its controllers. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
class ServletConfiguration {
    /** After observation, so that refusals are seen there too, and before sessions and security do any work. */
    private static final int FILTER_ORDER = Ordered.HIGHEST_PRECEDENCE + 10;

    @Bean
    HandlerTable loadlineHandlers() {
        return new HandlerTable();
    }

    @Bean
    FilterRegistrationBean<LoadlineFilter> loadlineFilter(
            Gate gate, HandlerTable handlers, ApplicationContext context) {
        FilterRegistrationBean<LoadlineFilter> filter =
                new FilterRegistrationBean<>(new LoadlineFilter(gate, new ServletFramework(handlers, context)));
        filter.setOrder(FILTER_ORDER);
        filter.setDispatcherTypes(DispatcherType.REQUEST, DispatcherType.ASYNC);
        return filter;
    }

    @Bean
    FilterRegistrationBean<PrincipalQuotaFilter> loadlinePrincipalQuotaFilter() {
        FilterRegistrationBean<PrincipalQuotaFilter> filter = new FilterRegistrationBean<>(new PrincipalQuotaFilter());
        filter.setOrder(Ordered.LOWEST_PRECEDENCE);
        return filter;
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(DispatcherServlet.class)
    static class Mvc implements WebMvcConfigurer {
        @Bean
        HandlerScan loadlineHandlerScan(ApplicationContext context, Gate gate, HandlerTable table) {
            return new HandlerScan(
                    context,
                    gate,
                    table,
                    context.getEnvironment().getProperty("spring.mvc.servlet.path", ""),
                    () -> context.getBeanProvider(RequestMappingInfoHandlerMapping.class).stream()
                            .flatMap(mapping -> mapping.getHandlerMethods().entrySet().stream())
                            .map(entry -> new HandlerScan.Mapped(
                                    entry.getKey().getPatternValues(),
                                    entry.getKey().getMethodsCondition().getMethods(),
                                    entry.getKey().getProducesCondition().getProducibleMediaTypes(),
                                    entry.getValue())));
        }

        /** After our 504 there is nothing to report or to write, though a handler for all exceptions would try both. */
        @Override
        public void extendHandlerExceptionResolvers(List<HandlerExceptionResolver> resolvers) {
            resolvers.add(0, (request, response, handler, failure) -> {
                boolean late = response.isCommitted()
                        && response.getStatus() == 504
                        && Causes.find(failure, DeadlineExceededException.class) != null;
                return late || Causes.find(failure, AlreadyAnsweredException.class) != null ? new ModelAndView() : null;
            });
        }

        /** A controller's {@link Callable} is part of its request, though it shares an executor with detached work. */
        @Override
        public void configureAsyncSupport(AsyncSupportConfigurer async) {
            async.registerCallableInterceptors(new CallableProcessingInterceptor() {
                @Override
                public <T> void preProcess(NativeWebRequest request, Callable<T> task) {
                    LoadlineFilter.context((ServletRequest) request.getNativeRequest())
                            .enter();
                }

                @Override
                public <T> void postProcess(NativeWebRequest request, Callable<T> task, @Nullable Object result) {
                    RequestContext.NONE.enter();
                }
            });
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(Connector.class)
    static class Tomcat {
        @Bean
        WebServerFactoryCustomizer<WebServerFactory> loadlineTomcatHook() {
            return Customizers.ofServer("addConnectorCustomizers", Connector.class, connector -> {
                connector.addLifecycleListener(new TomcatHook());
                return connector;
            });
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(DeploymentInfo.class)
    static class Undertow {
        @Bean
        WebServerFactoryCustomizer<WebServerFactory> loadlineUndertowHook(Environment environment) {
            // The hook would put requests back on the workers.
            boolean virtual = environment.getProperty("spring.threads.virtual.enabled", Boolean.class, false);
            return Customizers.ofServer(
                    "addDeploymentInfoCustomizers",
                    DeploymentInfo.class,
                    deployment -> virtual ? deployment : deployment.addInitialHandlerChainWrapper(new UndertowHook()));
        }
    }

    /** Swaps the pool that Boot has just made for a hook of the same size. A bounded queue or virtual threads could not be copied. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(QueuedThreadPool.class)
    @Order(2)
    static class Jetty implements WebServerFactoryCustomizer<WebServerFactory> {
        private final boolean bounded;

        Jetty(Environment environment) {
            this.bounded = environment.containsProperty("server.jetty.threads.max-queue-capacity");
        }

        @Override
        public void customize(WebServerFactory factory) {
            BeanWrapper properties = PropertyAccessorFactory.forBeanPropertyAccess(factory);
            if (!bounded
                    && properties.isReadableProperty("threadPool")
                    && properties.getPropertyValue("threadPool") instanceof QueuedThreadPool pool
                    && pool.getClass() == QueuedThreadPool.class
                    && pool.getVirtualThreadsExecutor() == null) {
                JettyHook hook = new JettyHook(pool.getMaxThreads());
                hook.setMinThreads(pool.getMinThreads());
                hook.setIdleTimeout(pool.getIdleTimeout());
                properties.setPropertyValue("threadPool", hook);
            }
        }
    }
}
