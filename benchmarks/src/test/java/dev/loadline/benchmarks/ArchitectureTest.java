package dev.loadline.benchmarks;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("testkit") && !location.contains("loadline/benchmarks/"))
            .importPackages("dev.loadline");

    @Test
    void arrowsPointOneWay() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("core")
                .definedBy("dev.loadline.core..")
                .layer("limiter")
                .definedBy("dev.loadline.limiter..")
                .layer("backpressure")
                .definedBy("dev.loadline.backpressure..")
                .layer("shedding")
                .definedBy("dev.loadline.shedding..")
                .layer("retry")
                .definedBy("dev.loadline.retry..")
                .layer("servlet")
                .definedBy("dev.loadline.servlet..")
                .layer("netty")
                .definedBy("dev.loadline.netty..")
                .whereLayer("core")
                .mayNotAccessAnyLayer()
                .whereLayer("limiter")
                .mayOnlyAccessLayers("core")
                .whereLayer("backpressure")
                .mayOnlyAccessLayers("core", "limiter")
                .whereLayer("shedding")
                .mayOnlyAccessLayers("core", "limiter", "backpressure")
                .whereLayer("retry")
                .mayOnlyAccessLayers("core", "limiter", "backpressure")
                .whereLayer("servlet")
                .mayOnlyAccessLayers("core", "backpressure", "shedding")
                .whereLayer("netty")
                .mayOnlyAccessLayers("core", "shedding")
                .check(PRODUCT);
    }

    @ParameterizedTest
    @CsvSource({
        "io.micrometer.., ..metrics..",
        "io.github.resilience4j.., dev.loadline.retry..",
        "io.netty.., dev.loadline.netty..",
        "jakarta.., dev.loadline.servlet.."
    })
    void optionalLibrariesStayInTheirPackage(String library, String home) {
        noClasses()
                .that()
                .resideOutsideOfPackage(home)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(PRODUCT);
    }

    @Test
    void nothingReadsTheWallClockOrWaitsInAMonitor() {
        noClasses()
                .should()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(Object.class, "wait")
                .orShould()
                .callMethod(Object.class, "wait", long.class)
                .check(PRODUCT);
        noMethods().should().haveModifier(JavaModifier.SYNCHRONIZED).check(PRODUCT);
    }

    /** A user who calls one of these would be left holding an internal type. */
    @Test
    void noPublicMethodOffersAnInternalType() {
        noMethods()
                .that()
                .arePublic()
                .and()
                .areDeclaredInClassesThat()
                .arePublic()
                .and()
                .areDeclaredInClassesThat()
                .resideOutsideOfPackage("..internal")
                .should()
                .haveRawReturnType(JavaClass.Predicates.resideInAPackage("dev.loadline..internal"))
                .check(PRODUCT);
    }
}
