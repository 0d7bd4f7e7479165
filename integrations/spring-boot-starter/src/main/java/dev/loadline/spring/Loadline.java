package dev.loadline.spring;

import dev.loadline.core.Priority;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives a controller method, or all of a controller's, a priority and a timeout. What a method leaves out comes from its
 * class. A route in the settings overrides both, unless its path has {@code **}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Loadline {
    /** One priority. It is an array only so that it can be left out. */
    Priority[] priority() default {};

    /** Such as {@code 800ms}, or a <code>${placeholder}</code>. */
    String timeout() default "";
}
