/** The Spring Boot starter. It is compiled against Boot 4 and uses only what 3.5 has too, or finds it by name. */
@NullMarked
package dev.loadline.spring;

import org.jspecify.annotations.NullMarked;
