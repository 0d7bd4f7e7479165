package dev.loadline.spring;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Boot 4 moved its customizer interfaces to other packages, so these are implemented by name. */
final class Customizers {
    private Customizers() {}

    /** Registers a bean for whichever of these types, under {@code org.springframework.boot}, is present. It goes before the application's own. */
    static <T> BeanDefinitionRegistryPostProcessor of(Class<T> target, UnaryOperator<T> customizer, String... types) {
        return registry -> Stream.of(types)
                .map(type -> "org.springframework.boot." + type)
                .filter(type -> ClassUtils.isPresent(type, target.getClassLoader()))
                .map(type -> ClassUtils.resolveClassName(type, target.getClassLoader()))
                .forEach(type -> registry.registerBeanDefinition(
                        "loadline" + type.getSimpleName(), definition(type, customizer)));
    }

    /** Passes the customizer to each server factory that has a method of this name. */
    static <T> WebServerFactoryCustomizer<WebServerFactory> ofServer(
            String method, Class<T> target, UnaryOperator<T> customizer) {
        return factory -> Stream.of(factory.getClass().getMethods())
                .filter(add -> add.getName().equals(method))
                .findFirst()
                .ifPresent(add -> {
                    Class<?> type = add.getParameterTypes()[0].getComponentType();
                    Object one = Array.newInstance(type, 1);
                    Array.set(one, 0, implement(type, (Object given) -> customizer.apply(target.cast(given))));
                    ReflectionUtils.invokeMethod(add, factory, one);
                });
    }

    private static <C> BeanDefinition definition(Class<C> type, Function<?, ?> customizer) {
        RootBeanDefinition definition = new RootBeanDefinition(type, () -> implement(type, customizer));
        definition.setAttribute(AbstractBeanDefinition.ORDER_ATTRIBUTE, Ordered.HIGHEST_PRECEDENCE);
        return definition;
    }

    private static <C> C implement(Class<C> type, Function<?, ?> customizer) {
        try {
            MethodHandle apply =
                    MethodHandles.publicLookup().findVirtual(Function.class, "apply", MethodType.genericMethodType(1));
            return MethodHandleProxies.asInterfaceInstance(type, apply.bindTo(customizer));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Function has no apply", e);
        }
    }
}
