package dev.loadline.spring;

import com.zaxxer.hikari.HikariDataSource;
import dev.loadline.jdbc.LoadlineDataSource;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.boot.jdbc.metadata.HikariDataSourcePoolMetadata;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.SmartDataSource;

/** Gives each data source the request's deadline. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(DelegatingDataSource.class)
class JdbcConfiguration {
    private static final Logger LOG = LoggerFactory.getLogger(Loadline.class);

    @Bean
    static BeanPostProcessor loadlineDataSources() {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                return bean instanceof DataSource source ? withDeadline(source, name) : bean;
            }
        };
    }

    /** The result has the bean's class, by which it may be injected. */
    private static DataSource withDeadline(DataSource source, String name) {
        if (source instanceof DelegatingDataSource delegating && delegating.getTargetDataSource() != null) {
            // Spring's own code must still see the connections that this one hands out.
            delegating.setTargetDataSource(withDeadline(delegating.getTargetDataSource(), name));
            return source;
        }
        if (source instanceof LoadlineDataSource
                || (source instanceof Advised proxy
                        && Stream.of(proxy.getAdvisors())
                                .anyMatch(advisor -> advisor.getAdvice() instanceof Deadlines))) {
            return source;
        }
        Class<?> type = source.getClass();
        boolean knownByClass = Modifier.isPublic(type.getModifiers()) && !Proxy.isProxyClass(type);
        // A smart source tells its connections by identity.
        if (source instanceof SmartDataSource || (knownByClass && Modifier.isFinal(type.getModifiers()))) {
            LOG.info(
                    "The data source '{}' gets no deadline, because a {} cannot be wrapped unnoticed",
                    name,
                    type.getName());
            return source;
        }
        ProxyFactory proxy = new ProxyFactory(source);
        proxy.setProxyTargetClass(knownByClass);
        proxy.addAdvice(new Deadlines(LoadlineDataSource.wrap(source)));
        return (DataSource) proxy.getProxy();
    }

    private record Deadlines(DataSource wrapped) implements MethodInterceptor {
        @Override
        public @Nullable Object invoke(MethodInvocation call) throws Throwable {
            return call.getMethod().getName().equals("getConnection") && call.getArguments().length == 0
                    ? wrapped.getConnection()
                    : call.proceed();
        }
    }

    /** Boot reads the pool's figures from a field, which a proxy does not share. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({HikariDataSource.class, HikariDataSourcePoolMetadata.class})
    static class Hikari {
        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        DataSourcePoolMetadataProvider loadlinePoolMetadata() {
            return source -> {
                DataSource inner =
                        source instanceof DelegatingDataSource delegating ? delegating.getTargetDataSource() : source;
                return inner != null && AopProxyUtils.getSingletonTarget(inner) instanceof HikariDataSource pool
                        ? new HikariDataSourcePoolMetadata(pool)
                        : null;
            };
        }
    }
}
