package dev.loadline.spring;

import java.util.List;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/** Beans of a type that may not be on the class path. */
final class OptionalBeans {
    private OptionalBeans() {}

    static List<?> of(ApplicationContext context, String type) {
        return ClassUtils.isPresent(type, context.getClassLoader())
                ? context.getBeanProvider(ClassUtils.resolveClassName(type, context.getClassLoader()))
                        .orderedStream()
                        .toList()
                : List.of();
    }
}
