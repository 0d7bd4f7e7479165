package dev.loadline.spring;

import dev.loadline.core.RequestContext;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import reactor.core.publisher.Hooks;

/** Carries the request's context to other threads. */
@Configuration(proxyBeanMethods = false)
class ContextConfiguration {
    /**
     * Tasks on Spring's executors, {@code @Async} methods among them, may outlive their request, and so keep only its
     * priority. A {@link TaskDecorator} bean would not reach the application's own executors, and on Boot 3.5 would switch off its own decorator.
     */
    @Bean
    static BeanPostProcessor loadlineDetachedTasks() {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessBeforeInitialization(Object bean, String name) {
                // A subclass may need to see its own tasks, as one with a priority queue does.
                if (bean instanceof ThreadPoolTaskExecutor executor
                        && bean.getClass() == ThreadPoolTaskExecutor.class) {
                    executor.setTaskDecorator(detaching(executor));
                } else if (bean instanceof SimpleAsyncTaskExecutor executor
                        && bean.getClass() == SimpleAsyncTaskExecutor.class) {
                    executor.setTaskDecorator(detaching(executor));
                }
                return bean;
            }
        };
    }

    /** Ours runs inside the executor's own decorator, which may well restore the whole context. There is no getter for that one. */
    private static TaskDecorator detaching(Object executor) {
        TaskDecorator own = (TaskDecorator) new DirectFieldAccessor(executor).getPropertyValue("taskDecorator");
        return task -> {
            Runnable detached = RequestContext.current().detached().wrap(task);
            return own == null ? detached : own.decorate(detached);
        };
    }

    /** What {@code spring.reactor.context-propagation=auto} does, unless the application has chosen for itself. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(Hooks.class)
    @Lazy(false)
    static class Reactor {
        Reactor(Environment environment) {
            if (!environment.containsProperty("spring.reactor.context-propagation")) {
                Hooks.enableAutomaticContextPropagation();
            }
            DetachedSubscriptions.install();
        }
    }
}
